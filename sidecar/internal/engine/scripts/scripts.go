// Package scripts finds the files that decide what a command line does: those
// that it names, the makefiles and hooks of its programs, and what these name in
// turn. It goes by their words, and runs nothing.
package scripts

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/text"
)

const (
	// maxFollowed bounds the scripts whose words are read, and maxText the size of each.
	maxFollowed = 200
	maxText     = 1 << 20
)

var (
	word   = text.Pattern(`[^\s"'` + "`" + `;&|<>(){}\[\]=,:@$\\]+`)
	quoted = text.Pattern(`"[^"\n]+"|'[^'\n]+'`)
	// interpreter matches a program that runs the file named after it.
	interpreter = text.Pattern(`^(\.|source|(ba|da|z|k)?sh|python[\d.]*|node|ruby|perl|php|-f)$`)
	code        = text.Pattern(`\.(sh|bash|zsh|mk|py|rb|pl|php|[cm]?[jt]s|ps1|bat|cmd|sql)$`)
	data        = text.Pattern(`\.(md|txt|log|t?gz|xz|zst|tar|zip|whl|gem|vsix|png|jpg|pdf|html)$`)
)

// readBy lists, for each group of programs, the files from which they take commands.
var readBy = map[string]string{
	"make gmake":            "GNUmakefile makefile Makefile",
	"npm npx pnpm yarn bun": "package.json .npmrc .yarnrc .yarnrc.yml .pnpmfile.cjs bunfig.toml",
	"just":                  "justfile Justfile .justfile",
	"task":                  "Taskfile.yml Taskfile.yaml",
	"rake bundle":           "Rakefile Gemfile",
	"cargo":                 "build.rs .cargo/config.toml .cargo/config",
	"mvn mvnw":              "pom.xml .mvn/extensions.xml .mvn/jvm.config",
	"gradle gradlew":        "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
	"pip uv poetry hatch":   "pyproject.toml setup.py",
	"docker podman":         "Dockerfile compose.yaml compose.yml docker-compose.yaml docker-compose.yml",
	"goreleaser":            ".goreleaser.yaml .goreleaser.yml",
	"pre-commit":            ".pre-commit-config.yaml",
	"lefthook":              "lefthook.yml lefthook-local.yml .lefthook.yml",
}

// File is one that a command line depends on.
type File struct {
	Path   string
	Digest string
	// Runs is false for a file that is only data, such as release notes.
	Runs bool
}

// Place is where a command line runs.
type Place struct {
	Dir string
	// Hooks is the folder of git's hooks, if there is a repository.
	Hooks string
	Env   []string
}

type finder struct {
	Place
	files []File
}

// Of lists the files that exist, in the order that they were found.
func Of(line string, place Place) []File {
	f := finder{Place: place}
	f.read(line, []string{place.Dir}, true)
	return f.files
}

// Outside lists the words of a command line that lead to a file in home, and not in dir.
func Outside(line, dir, home string) []string {
	return slices.DeleteFunc(wordsOf(line), func(name string) bool {
		return !slices.ContainsFunc(paths(name, []string{dir}), func(path string) bool {
			target, err := filepath.EvalSymlinks(path)
			return err == nil && strings.HasPrefix(target, home+"/") && !strings.HasPrefix(target+"/", dir+"/")
		})
	})
}

func wordsOf(text string) []string {
	words := word().FindAllString(text, -1)
	for _, phrase := range quoted().FindAllString(text, -1) {
		words = append(words, phrase[1:len(phrase)-1])
	}
	return words
}

// read finds what a text names, from any of dirs. A file that the line itself
// names counts whatever it is; one that a script names, only if it looks like code.
func (f *finder) read(text string, dirs []string, isLine bool) {
	words, previous := wordsOf(text), ""
	for _, name := range words {
		for _, path := range paths(name, dirs) {
			info, err := os.Stat(path)
			switch {
			case err != nil:
			case info.IsDir():
				if slices.Contains([]string{"cd", "pushd", "-C", "--prefix", "--cwd"}, previous) && !slices.Contains(dirs, path) {
					dirs = append(slices.Clip(dirs), path)
				}
			case interpreter().MatchString(previous), code().MatchString(name), strings.Contains(name, "/") && info.Mode()&0o100 != 0:
				f.add(path, true)
			case isLine && strings.ContainsAny(name, "./"):
				f.add(path, !data().MatchString(name))
			}
		}
		f.program(name, dirs, isLine)
		previous = name
	}
	if slices.Contains(words, "git") {
		f.git(words, dirs)
	}
}

// paths are what a word may mean. What follows a variable, as in $ROOT/x.sh, looks absolute.
func paths(name string, dirs []string) (all []string) {
	if path := project.ExpandHome(name); filepath.IsAbs(path) && !strings.HasPrefix(path, "/dev/") && !strings.HasPrefix(path, "/proc/") {
		all = append(all, path)
	}
	_, afterVariable, _ := strings.Cut(name, "/")
	for _, dir := range dirs {
		all = append(all, filepath.Join(dir, name))
		if code().MatchString(afterVariable) {
			all = append(all, filepath.Join(dir, afterVariable))
		}
	}
	return all
}

func (f *finder) program(name string, dirs []string, isLine bool) {
	for programs, files := range readBy {
		if slices.Contains(strings.Fields(programs), filepath.Base(name)) {
			f.addAll(dirs, strings.Fields(files)...)
		}
	}
	// PATH may lead into the checkout, as an active virtualenv's does.
	if isLine {
		if path, err := proc.LookPath(name, f.Dir, f.Env); err == nil && strings.HasPrefix(path, f.Dir+string(filepath.Separator)) {
			f.add(path, true)
		}
	}
}

func (f *finder) git(words, dirs []string) {
	hooks := []string{"reference-transaction"}
	for commands, run := range map[string]string{
		"push":                            "pre-push",
		"commit merge pull rebase revert": "pre-commit pre-merge-commit pre-rebase prepare-commit-msg commit-msg post-commit post-merge post-rewrite",
		"checkout switch rebase":          "post-checkout",
	} {
		if slices.ContainsFunc(strings.Fields(commands), func(command string) bool { return slices.Contains(words, command) }) {
			hooks = append(hooks, strings.Fields(run)...)
		}
	}
	slices.Sort(hooks)
	for _, dir := range dirs {
		// A repository inside the checkout has a config and hooks that an agent can write.
		if inner := filepath.Join(dir, ".git"); dir != f.Dir && strings.HasPrefix(dir, f.Dir) {
			f.addAll([]string{inner, filepath.Join(inner, "hooks")}, append(hooks, "config")...)
		}
	}
	if filepath.Base(f.Hooks) == "_" { // Husky's hooks run those of the folder above.
		f.addAll([]string{f.Hooks, filepath.Dir(f.Hooks)}, append(hooks, "h")...)
	} else if f.Hooks != "" {
		f.addAll([]string{f.Hooks}, hooks...)
	}
}

func (f *finder) addAll(dirs []string, names ...string) {
	for _, dir := range dirs {
		for _, name := range names {
			f.add(filepath.Join(dir, name), true)
		}
	}
}

func (f *finder) add(path string, runs bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || slices.ContainsFunc(f.files, func(old File) bool { return old.Path == path && (old.Runs || !runs) }) {
		return
	}
	text, digest := load(path, info.Size())
	f.files = append(f.files, File{Path: path, Digest: digest, Runs: runs})
	if runs && len(f.files) <= maxFollowed && strings.HasPrefix(path, f.Dir) || filepath.Dir(path) == f.Hooks {
		f.read(text, []string{f.Dir, filepath.Dir(path)}, false)
	}
}

// load has no text for a file that is large or binary, and no digest for one that cannot be read.
func load(path string, size int64) (text, digest string) {
	file, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer file.Close()
	if size > maxText {
		sum := sha256.New()
		_, _ = io.Copy(sum, file) // Part of a file has another digest than the whole.
		return "", fmt.Sprintf("%x", sum.Sum(nil))
	}
	content, _ := io.ReadAll(io.LimitReader(file, maxText+1))
	if digest = Digest(path, content); bytes.IndexByte(content, 0) >= 0 {
		return "", digest
	}
	return commands(path, content), digest
}

// Digest is what a File would have with this content.
func Digest(path string, content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(commands(path, content))))
}

// commands leaves out of a package.json what each release changes, such as its version.
func commands(path string, content []byte) string {
	var keys map[string]json.RawMessage
	if filepath.Base(path) != "package.json" || json.Unmarshal(content, &keys) != nil {
		return string(content)
	}
	return fmt.Sprintf("%s %s %s", keys["scripts"], keys["packageManager"], keys["publishConfig"])
}
