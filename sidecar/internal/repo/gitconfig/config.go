// Package gitconfig reads git's settings as git does, includes and all, and tells
// what kind of repository they describe. It writes nothing.
package gitconfig

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/refs"
)

const maxIncludeDepth = 10 // as in git

// Config is git's settings from every source; later ones win.
type Config []setting

// Lookup gives the value of a key in lower case, and whether it is set.
func (c Config) Lookup(key string) (string, bool) {
	for _, s := range slices.Backward(c) {
		if s.key == key {
			return s.value, true
		}
	}
	return "", false
}

// Text is "" for a key that is not set.
func (c Config) Text(key string) string {
	value, _ := c.Lookup(key)
	return value
}

// Flag reads a key as true or false.
func (c Config) Flag(key string, fallback bool) bool {
	if value, ok := c.Lookup(key); ok {
		return isTrue(value)
	}
	return fallback
}

func isTrue(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// Signature is the "author" or the "committer" of a commit that is made now, before git tidies it. What is not set is "".
func (c Config) Signature(role string, getenv func(string) string) object.Signature {
	lookUp := func(part string) string {
		return cmp.Or(getenv(strings.ToUpper("GIT_"+role+"_"+part)), c.Text(role+"."+part), c.Text("user."+part))
	}
	return object.Signature{Name: lookUp("name"), Email: lookUp("email"), When: time.Now()}
}

// UserFile is the file that key names, or else the one called name in the
// user's git folder.
func (c Config) UserFile(l gitdir.Layout, key, name string) string {
	if value, ok := c.Lookup(key); ok {
		return disk.RelativeTo(l.Top, expandHome(value))
	}
	return inUserFolder(name)
}

func homeDir() string { return cmp.Or(os.Getenv("HOME"), os.Getenv("USERPROFILE")) }

func inUserFolder(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(homeDir(), ".config")), "git", name)
}

func expandHome(path string) string {
	if strings.HasPrefix(path, "~/") {
		return homeDir() + path[1:]
	}
	return path
}

// machineConfigFiles lists the system's and the user's files.
func machineConfigFiles() []string {
	var files []string
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		system := "/etc/gitconfig"
		if runtime.GOOS == "windows" {
			system = filepath.Join(os.Getenv("ProgramFiles"), "Git", "etc", "gitconfig")
		}
		files = append(files, cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), system))
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		return append(files, global)
	}
	return append(files, inUserFolder("config"), filepath.Join(homeDir(), ".gitconfig"))
}

// Read reads the settings that hold in a repository.
func Read(l gitdir.Layout) (Config, error) {
	first := reader{Layout: l}
	if err := first.readAll(); err != nil {
		return nil, err
	} else if !first.askedForRemote {
		return first.config, nil
	}
	second := reader{Layout: l, firstPass: first.config}
	err := second.readAll()
	return second.config, err
}

type reader struct {
	gitdir.Layout
	config    Config
	firstPass Config
	// askedForRemote means that an include depends on a remote, which a later file may define.
	askedForRemote bool
}

func (r *reader) readAll() error {
	for _, file := range append(machineConfigFiles(), filepath.Join(r.CommonDir, "config")) {
		if err := r.read(file, 0); err != nil {
			return err
		}
	}
	if r.config.Flag("extensions.worktreeconfig", false) {
		if err := r.read(filepath.Join(r.GitDir, "config.worktree"), 0); err != nil {
			return err
		}
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		key, ok := os.LookupEnv("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if !ok {
			break
		}
		r.config = append(r.config, setting{strings.ToLower(key), os.Getenv("GIT_CONFIG_VALUE_" + strconv.Itoa(i))})
	}
	return nil
}

func (r *reader) read(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: git's config files include each other in a circle; remove one include", file)
	}
	text, err := disk.ReadText(file)
	if err != nil {
		return fmt.Errorf("read git's config: %w", err)
	}
	settings, err := parse(file, text)
	if err != nil {
		return err
	}
	dir := filepath.Dir(file)
	for _, s := range settings {
		r.config = append(r.config, s)
		condition, conditional := subsection(s.key, "includeif", "path")
		if s.key == "include.path" || conditional && r.holds(condition, dir) {
			if err := r.read(Included(dir, s.value), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// Included is the file that an include names, in a config file in dir.
func Included(dir, path string) string { return disk.RelativeTo(dir, expandHome(path)) }

// holds evaluates the condition of an includeIf in a file in dir.
func (r *reader) holds(condition, dir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch kind {
	case "gitdir", "gitdir/i":
		return ignore.MatchGlob(gitDirPattern(pattern, dir), filepath.ToSlash(r.GitDir), kind == "gitdir/i")
	case "onbranch":
		branch, _ := refs.InFiles(r.Layout).Branch(context.Background())
		return branch != "" && ignore.MatchGlob(pattern, branch, false)
	case "hasconfig":
		r.askedForRemote = true
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		return ok && slices.ContainsFunc(r.firstPass, func(s setting) bool {
			_, isURL := subsection(s.key, "remote", "url")
			return isURL && ignore.MatchGlob(pattern, s.value, false)
		})
	}
	return false
}

func gitDirPattern(pattern, dir string) string {
	switch {
	case strings.HasPrefix(pattern, "~/"):
		dir = homeDir()
	case strings.HasPrefix(pattern, "./"):
	case filepath.IsAbs(pattern):
		return pattern
	default:
		return "**/" + pattern
	}
	return filepath.ToSlash(disk.RealPathOr(dir)) + pattern[1:]
}

// subsection returns the middle of a key "section.middle.name".
func subsection(key, section, name string) (string, bool) {
	rest, starts := strings.CutPrefix(key, section+".")
	middle, ends := strings.CutSuffix(rest, "."+name)
	return middle, starts && ends
}
