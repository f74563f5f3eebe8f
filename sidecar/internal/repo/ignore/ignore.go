// Package ignore matches paths against ignore rules exactly as git does, which
// go-git does not. It is told which files hold the rules, and writes nothing.
package ignore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
)

// FileName is the name of a folder's own rules.
const FileName = ".gitignore"

// Rules are the patterns in force in a folder; later ones win.
type Rules struct {
	patterns []pattern
	FoldCase bool
}

type pattern struct {
	glob       string
	base       string // the folder of its file: "" or "src/"
	negated    bool
	folderOnly bool
	anchored   bool // matches the path from base, not just the name
	// ending is how every match ends, which rules out most names at once.
	ending string
}

// WithFolder adds a folder's .gitignore, which git does not read through a symlink.
func (r Rules) WithFolder(dir, base string) (Rules, error) {
	file := filepath.Join(dir, FileName)
	if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
		return r.WithFile(file, base)
	}
	return r, nil
}

// WithFile adds the rules in a file, which hold from the folder base down.
func (r Rules) WithFile(file, base string) (Rules, error) {
	text, err := disk.ReadText(file)
	if err != nil {
		return r, fmt.Errorf("read ignore rules: %w", err)
	}
	return r.WithText(text, base), nil
}

// WithText is WithFile for rules that have been read.
func (r Rules) WithText(text, base string) Rules {
	r.patterns = slices.Clip(r.patterns) // sibling folders share the array
	for line := range strings.SplitSeq(strings.TrimSuffix(text, "\r"), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		p := pattern{base: base}
		line, p.negated = strings.CutPrefix(trimUnescapedSpaces(line), "!")
		line, p.folderOnly = strings.CutSuffix(line, "/")
		p.glob, p.anchored = strings.TrimPrefix(line, "/"), strings.Contains(line, "/")
		if !r.FoldCase {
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

// Ignores decides on a name in the folder dir, which is not itself ignored.
func (r Rules) Ignores(dir, name string, isFolder bool) bool {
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
		if MatchGlob(p.glob, text, r.FoldCase) {
			return !p.negated
		}
	}
	return false
}

// Literal is the rule that matches one path and no other.
func Literal(name string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?").Replace(name)
}
