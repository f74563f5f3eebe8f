package repo

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const ignoreFile = ".gitignore"

// ignoreRules are the patterns in force in a folder; later ones win.
type ignoreRules struct {
	patterns []ignorePattern
	foldCase bool
}

type ignorePattern struct {
	glob       string
	base       string // the folder of its file: "" or "src/"
	negated    bool
	folderOnly bool
	anchored   bool // matches the path from base, not just the name
	// ending is how every match ends, which rules out most names at once.
	ending string
}

// repositoryIgnores reads the sources that lie outside the work tree, whose top is at base.
func (l layout) repositoryIgnores(settings config, base string) (ignoreRules, error) {
	rules := ignoreRules{foldCase: settings.flag("core.ignorecase", false)}
	rules, err := rules.withFile(l.userFile(settings, "core.excludesfile", "ignore"), base)
	if err != nil {
		return rules, err
	}
	return rules.withFile(filepath.Join(l.commonDir, "info", "exclude"), base)
}

// withFolder adds a folder's .gitignore, which git does not read through a symlink.
func (r ignoreRules) withFolder(dir, base string) (ignoreRules, error) {
	file := filepath.Join(dir, ignoreFile)
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		return r.withFile(file, base)
	}
	return r, nil
}

func (r ignoreRules) withFile(file, base string) (ignoreRules, error) {
	text, err := readText(file)
	if err != nil {
		return r, fmt.Errorf("read ignore rules: %w", err)
	}
	return r.withText(text, base), nil
}

func (r ignoreRules) withText(text, base string) ignoreRules {
	r.patterns = slices.Clip(r.patterns) // sibling folders share the array
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\r"), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		p := ignorePattern{base: base}
		line, p.negated = strings.CutPrefix(trimUnescapedSpaces(line), "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		p.glob, p.anchored = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
		if !r.foldCase {
			p.ending = p.glob[strings.LastIndexAny(p.glob, `*?[]\/`)+1:]
		}
		r.patterns = append(r.patterns, p)
	}
	return r
}

func trimUnescapedSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	return line[:min(len(line), len(trimmed)+backslashes%2)]
}

// ignores decides on a name in the folder dir, which is not itself ignored.
func (r ignoreRules) ignores(dir, name string, isFolder bool) bool {
	var path string
	for i := range slices.Backward(r.patterns) {
		p := &r.patterns[i]
		if p.folderOnly && !isFolder || !strings.HasSuffix(name, p.ending) {
			continue
		}
		text := name
		if p.anchored {
			if path == "" {
				path = dir + name
			}
			text = path[len(p.base):]
		}
		if matchGlob(p.glob, text, r.foldCase) {
			return !p.negated
		}
	}
	return false
}
