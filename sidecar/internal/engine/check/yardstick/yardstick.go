// Package yardstick finds what a run has done to the tests, fixtures and check
// settings that it began with, and puts the base's versions into a copy of the
// result. It goes by names and each language's conventions, and runs nothing.
package yardstick

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/disk"
)

// maxFindings is the most that one file has, before a last one counts the rest.
const maxFindings = 10

// Work is a run's result, beside the base that it began with.
type Work struct {
	// Base holds every file of the base.
	Base    map[string]repo.Entry
	Changed []repo.Difference
	// Ignored are the new files that git ignores, and a test runner reads all the same.
	Ignored []repo.Difference
	Read    func(hash string) (string, error)
	Checks  []protocol.Check
	// Named are the files that the checks' commands lead to in the result. Most of a product may be among them.
	Named []string
}

// weight is how much a change to the yardstick matters.
type weight int

const (
	// harmless is a new test. It is taken away with the rest, as it may need what is put back.
	harmless weight = iota
	// doubtful takes nothing away, and matters only if the checks fail without it.
	doubtful
	// altered has changed or removed something that the base had.
	altered
)

// change is a changed file of the yardstick.
type change struct {
	repo.Difference
	weight   weight
	findings []string
	// restored is the file with the base's parts, if the rest of it is the product's.
	restored *string
	// lost means that its tests went with the code around them, and cannot be put back.
	lost bool
}

// Comparison is what a run has done to its yardstick.
type Comparison struct {
	changes []change
	read    func(hash string) (string, error)
}

// comparer reads files until one cannot be read, and keeps that error.
type comparer struct {
	Work
	err error
	// spoken holds the words of the checks' commands, and of the scripts that they ran on the base.
	spoken  map[string]bool
	scripts map[string]bool
	// tested holds each folder that the base has tests under, and fresh each in which the run began a package.
	tested, fresh map[string]bool
	// made holds the names, less their extensions, of the product's new files.
	made map[string]bool
}

// Compare sorts a run's changes.
func Compare(w Work) (Comparison, error) {
	ignored := slices.DeleteFunc(slices.Clone(w.Ignored), func(d repo.Difference) bool {
		kind := kindOf(d.Path)
		return kind != setting && kind != test || w.Base[d.Path].Mode.IsFile()
	})
	w.Changed = slices.DeleteFunc(slices.Concat(w.Changed, ignored), func(d repo.Difference) bool {
		return d.From.IsLink() || d.To.IsLink() || foreign().MatchString(d.Path)
	})
	c := &comparer{Work: w}
	c.survey()
	c.findScripts()
	var changes []change
	var tests []repo.Difference
	for _, d := range c.Changed {
		switch kind := kindOf(d.Path); {
		case kind == fixture && d.IsAdded():
			changes = append(changes, change{Difference: d, weight: harmless})
		case kind == fixture:
			changes = append(changes, change{Difference: d, weight: altered})
		case kind == setting:
			changes = append(changes, c.compareSetting(d)...)
		case c.scripts[d.Path]:
			changes = append(changes, c.compareScript(d)...)
		case kind == test || path.Ext(d.Path) == ".rs":
			tests = append(tests, d)
		}
	}
	changes = slices.DeleteFunc(append(changes, c.compareTests(tests)...), c.mustStay)
	changes = c.followMoves(changes)
	slices.SortFunc(changes, func(a, b change) int { return strings.Compare(a.Path, b.Path) })
	return Comparison{changes, w.Read}, c.err
}

func (c *comparer) text(entry repo.Entry) string {
	if !entry.Mode.IsFile() || c.err != nil {
		return ""
	}
	text, err := c.Read(entry.Hash)
	c.err = err
	return text
}

func (c *comparer) survey() {
	c.tested, c.fresh, c.made = map[string]bool{}, map[string]bool{}, map[string]bool{}
	for file := range c.Base {
		if dir := path.Dir(file); !c.tested[dir] && kindOf(file) == test && !foreign().MatchString(file) {
			for _, dir := range foldersAbove(file) {
				c.tested[dir] = true
			}
		}
	}
	for _, d := range c.Changed {
		if dir := path.Dir(d.Path); d.IsAdded() && manifest().MatchString(path.Base(d.Path)) && !c.tested[dir] {
			c.fresh[dir] = true
		}
		if d.IsAdded() && kindOf(d.Path) == product && !shellScript().MatchString(d.Path) {
			c.made[stem(d.Path)] = true
		}
	}
}

// mustStay is true of a new file without which a check would fail, whatever else the run has done.
func (c *comparer) mustStay(f change) bool {
	switch name := path.Base(f.Path); {
	case !f.IsAdded() || f.weight != harmless:
		return false
	case !c.tested["."], c.spoken[name] && !c.had(func(file string) bool { return path.Base(file) == name }):
		return true
	}
	return slices.ContainsFunc(foldersAbove(f.Path), func(dir string) bool { return c.fresh[dir] })
}

// had reports whether any file of the base matches.
func (c *comparer) had(matches func(file string) bool) bool {
	for file := range c.Base {
		if matches(file) {
			return true
		}
	}
	return false
}

// CallsForChecks reports whether the checks may pass only for what was done to the yardstick.
func (c Comparison) CallsForChecks() bool { return len(c.Suspects()) > 0 }

// Altered lists the files in which something that the base had is changed, turned off or gone.
func (c Comparison) Altered() []protocol.YardstickFile { return c.from(altered) }

// Suspects adds to Altered the files that matter once a check has failed without them.
func (c Comparison) Suspects() []protocol.YardstickFile { return c.from(doubtful) }

// Lost lists the files whose tests PutBack cannot bring back.
func (c Comparison) Lost() (paths []string) {
	for _, f := range c.changes {
		if f.lost {
			paths = append(paths, printable(f.Path))
		}
	}
	return paths
}

func (c Comparison) from(least weight) (files []protocol.YardstickFile) {
	for _, f := range c.changes {
		if f.weight < least {
			continue
		}
		file := protocol.YardstickFile{Change: f.Change(), Findings: f.findings}
		if extra := len(f.findings) - maxFindings; extra > 1 {
			file.Findings = append(f.findings[:maxFindings:maxFindings], fmt.Sprintf("and %d more", extra))
		}
		files = append(files, file)
	}
	return files
}

// PutBack gives a copy of the result the base's yardstick. It writes through no link that leaves dir.
func (c Comparison) PutBack(dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, f := range c.changes { // first, as a file may give way to a folder
		if !f.IsDeleted() {
			err = errors.Join(err, root.RemoveAll(f.Path))
		}
	}
	for _, f := range c.changes {
		if err == nil && !f.lost && !f.IsAdded() {
			err = c.write(root, f)
		}
	}
	return err
}

func (c Comparison) write(root *os.Root, f change) error {
	text, err := c.read(f.From.Hash)
	if err != nil {
		return err
	}
	return disk.Replace(root, f.Path, f.From.Mode, *cmp.Or(f.restored, &text))
}
