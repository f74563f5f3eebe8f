package detect

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/ignore"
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
	t := tree{root: root}
	t.addFolder("", ignore.Rules{})
	return t
}

// addFolder takes a dir that is empty or ends in a slash.
func (t *tree) addFolder(dir string, rules ignore.Rules) {
	const maxFiles = 200_000
	rules = rules.WithText(t.text(dir+ignore.FileName), dir)
	entries, _ := os.ReadDir(filepath.Join(t.root, dir)) // What cannot be read is just no clue.
	for _, entry := range entries {
		switch name := entry.Name(); {
		case len(t.files) == maxFiles:
			return
		case !entry.IsDir():
			t.files = append(t.files, dir+name)
		case plainName().MatchString(name) && !slices.Contains(foreignFolders, name) &&
			!t.has(dir+name+"/.git", dir+name+"/pyvenv.cfg") && !rules.Ignores(dir, name, true):
			t.addFolder(dir+name+"/", rules)
		}
	}
}

func (t tree) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(filepath.Join(t.root, name)) })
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
