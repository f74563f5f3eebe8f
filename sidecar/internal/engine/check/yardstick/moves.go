package yardstick

import (
	"path"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo"
)

// followMoves weighs a renamed file for what it is. A new name may hide a test
// from its runner, so it is put back under the old one, unless the code beside
// it has gone the same way: there it would have nothing to test.
func (c *comparer) followMoves(changes []change) []change {
	added, arrived := map[string]repo.Entry{}, map[string]bool{}
	for _, d := range c.Changed {
		if d.IsAdded() {
			added[d.Path], arrived[d.To.Hash] = d.To, true
		}
	}
	moved, followed := c.movedFolders(), map[string]bool{}
	var there []change
	for i, f := range changes {
		if !f.IsDeleted() || f.lost {
			continue
		}
		if to := moved.follow(f.Path); added[to].Mode.IsFile() {
			followed[f.Path], followed[to] = true, true
			if now := (repo.Difference{Path: to, From: f.From, To: added[to]}); now.From != now.To && kindOf(to) == test {
				there = append(there, c.compareTests([]repo.Difference{now})...)
			} else if now.From != now.To {
				there = append(there, change{Difference: now, weight: altered})
			}
		} else if arrived[f.From.Hash] && f.findings == nil {
			changes[i].weight, changes[i].findings = doubtful, []string{"renamed"}
		}
	}
	return append(slices.DeleteFunc(changes, func(f change) bool { return followed[f.Path] }), there...)
}

// folderMoves gives the new place of each folder that has one.
type folderMoves map[string]string

// movedFolders finds the folders whose code has all gone to one other.
func (c *comparer) movedFolders() folderMoves {
	isProduct := func(file string) bool { return code().MatchString(file) && kindOf(file) == product }
	gone, homes, moves := map[string]bool{}, map[string][]string{}, folderMoves{}
	for _, d := range c.Changed {
		if d.IsDeleted() && isProduct(d.Path) {
			gone[d.Path] = true
		} else if d.IsAdded() {
			homes[path.Base(d.Path)] = append(homes[path.Base(d.Path)], path.Dir(d.Path))
		}
	}
	for _, d := range c.Changed {
		if to := homes[path.Base(d.Path)]; gone[d.Path] && len(to) == 1 {
			moves[path.Dir(d.Path)] = to[0]
		}
	}
	for file := range c.Base {
		if dir := path.Dir(file); moves[dir] != "" && !gone[file] && isProduct(file) {
			delete(moves, dir)
		}
	}
	return moves
}

// follow is "" for a file in no folder that has moved.
func (m folderMoves) follow(file string) string {
	for _, dir := range foldersAbove(file) {
		if to, ok := m[dir]; ok {
			return path.Join(to, strings.TrimPrefix(file, dir+"/"))
		}
	}
	return ""
}

// pairInline takes a deleted source file, and a new one that has all of its tests, for one file that has changed.
func (c *comparer) pairInline(differences []repo.Difference) []repo.Difference {
	isInline := func(d repo.Difference) bool { return kindOf(d.Path) != test }
	testsOf := map[string][]string{}
	for _, d := range differences {
		if isInline(d) && (d.IsAdded() || d.IsDeleted()) {
			testsOf[d.Path] = conventionFor(d.Path).read(c.text(d.From) + c.text(d.To)).tests
		}
	}
	paired := map[string]bool{}
	for _, old := range differences {
		if !old.IsDeleted() || testsOf[old.Path] == nil {
			continue
		}
		if i := slices.IndexFunc(differences, func(d repo.Difference) bool {
			return d.IsAdded() && without(testsOf[old.Path], tally(testsOf[d.Path])) == nil
		}); i >= 0 {
			differences[i].From, paired[old.Path] = old.From, true
		}
	}
	return slices.DeleteFunc(differences, func(d repo.Difference) bool { return paired[d.Path] })
}
