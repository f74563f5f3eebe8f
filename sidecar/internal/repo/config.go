package repo

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

const maxIncludeDepth = 10 // as in git

// config is git's settings from every source; later ones win.
type config []setting

func (c config) lookup(key string) (string, bool) {
	for _, s := range slices.Backward(c) {
		if s.key == key {
			return s.value, true
		}
	}
	return "", false
}

func (c config) text(key string) string {
	value, _ := c.lookup(key)
	return value
}

func (c config) flag(key string, fallback bool) bool {
	if value, ok := c.lookup(key); ok {
		return isTrue(value)
	}
	return fallback
}

func isTrue(value string) bool {
	return !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
}

// userFile is the file that key names, or else the one called name in the
// user's git folder.
func (l layout) userFile(c config, key, name string) string {
	if value, ok := c.lookup(key); ok {
		return relativeTo(l.root, expandHome(value))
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

func (l layout) readConfig() (config, error) {
	// An include may depend on a remote that a later file defines.
	first := configReader{layout: l}
	if err := first.readAll(); err != nil {
		return nil, err
	}
	second := configReader{layout: l, firstPass: first.config}
	err := second.readAll()
	return second.config, err
}

type configReader struct {
	layout
	config    config
	firstPass config
}

func (r *configReader) readAll() error {
	for _, file := range append(machineConfigFiles(), filepath.Join(r.commonDir, "config")) {
		if err := r.read(file, 0); err != nil {
			return err
		}
	}
	if r.config.flag("extensions.worktreeconfig", false) {
		if err := r.read(filepath.Join(r.gitDir, "config.worktree"), 0); err != nil {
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

func (r *configReader) read(file string, depth int) error {
	if depth > maxIncludeDepth {
		return fmt.Errorf("%s: git's config files include each other in a circle; remove one include", file)
	}
	text, err := readText(file)
	if err != nil {
		return fmt.Errorf("read git's config: %w", err)
	}
	settings, err := parseConfig(file, text)
	if err != nil {
		return err
	}
	dir := filepath.Dir(file)
	for _, s := range settings {
		r.config = append(r.config, s)
		condition, conditional := subsection(s.key, "includeif", "path")
		if s.key == "include.path" || conditional && r.holds(condition, dir) {
			if err := r.read(relativeTo(dir, expandHome(s.value)), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// holds evaluates the condition of an includeIf in a file in dir.
func (r *configReader) holds(condition, dir string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	switch kind {
	case "gitdir", "gitdir/i":
		return matchGlob(gitDirPattern(pattern, dir), filepath.ToSlash(r.gitDir), kind == "gitdir/i")
	case "onbranch":
		head, err := r.readHead()
		return err == nil && head.branch() != "" && matchGlob(pattern, head.branch(), false)
	case "hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		return ok && slices.ContainsFunc(r.firstPass, func(s setting) bool {
			_, isURL := subsection(s.key, "remote", "url")
			return isURL && matchGlob(pattern, s.value, false)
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
	if resolved, err := realPath(dir); err == nil {
		dir = resolved
	}
	return filepath.ToSlash(dir) + pattern[1:]
}

// subsection returns the middle of a key "section.middle.name".
func subsection(key, section, name string) (string, bool) {
	rest, starts := strings.CutPrefix(key, section+".")
	middle, ends := strings.CutSuffix(rest, "."+name)
	return middle, starts && ends
}
