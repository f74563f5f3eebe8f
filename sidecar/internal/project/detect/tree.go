package detect

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"autodev/sidecar/internal/text"
)

// tree is a project's folder, as a source of clues. Its paths have slashes.
type tree struct {
	root string
	// files are the project's own, in folders whose names are safe in a command.
	files []string
}

// plainName matches a name that means nothing to sh or cmd.exe, and is neither a flag nor hidden.
var plainName = text.Pattern(`^[\pL\pN_@][\pL\pN_@+.: -]*$`)

// foreignFolders hold other people's code, or the input of tests.
var foreignFolders = []string{"node_modules", "vendor", "third_party", "site-packages", "testdata", "fixtures"}

func readTree(root string) tree {
	const maxFiles = 200_000
	t := tree{root: root}
	var patterns []gitignore.Pattern
	_ = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case len(t.files) == maxFiles:
			return fs.SkipAll
		case err != nil:
			return fs.SkipDir // What cannot be read is just no clue.
		case !entry.IsDir():
			t.files = append(t.files, name)
			return nil
		}
		var parts []string
		if name != "." {
			parts = strings.Split(name, "/")
			if !plainName().MatchString(entry.Name()) || slices.Contains(foreignFolders, entry.Name()) ||
				t.has(name+"/.git", name+"/pyvenv.cfg") || gitignore.NewMatcher(patterns).Match(parts, true) {
				return fs.SkipDir
			}
		}
		for line := range strings.Lines(t.text(name + "/.gitignore")) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, parts))
			}
		}
		return nil
	})
	return t
}

func (t tree) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Lstat(filepath.Join(t.root, name))
		return err == nil
	})
}

// text joins those of the files that can be read; the rest are just no clue.
func (t tree) text(names ...string) string {
	const maxClueBytes = 4 << 20
	var all strings.Builder
	for _, name := range names {
		file := filepath.Join(t.root, name)
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() <= maxClueBytes {
			data, _ := os.ReadFile(file)
			all.WriteString(text.Normalize(data) + "\n")
		}
	}
	return all.String()
}

// named returns the files, at any depth, whose own name matches one of the patterns.
func (t tree) named(patterns ...string) []string {
	return slices.DeleteFunc(slices.Clone(t.files), func(file string) bool {
		return !slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, path.Base(file))
			return matches
		})
	})
}

func (t tree) anySays(files []string, pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(files, func(file string) bool { return pattern.MatchString(t.text(file)) })
}

// word makes one word of a command from a path of plain names.
func word(name string) string {
	if strings.Contains(name, " ") {
		return `"` + name + `"`
	}
	return name
}
