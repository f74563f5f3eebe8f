package objects

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/shared/protocol"
)

// Difference is a file that differs between two trees. A side that has no file there is zero, unless the
// other has a link: an inner repository's files cannot be compared with that, so they are given as one folder.
type Difference struct {
	Path     string
	From, To object.TreeEntry
}

// Diff lists the files that differ, sorted by path. It reads only trees that differ.
func (f Trees) Diff(ctx context.Context, from, to plumbing.Hash) ([]Difference, error) {
	found, err := f.appendDiff(ctx, nil, "", from, to)
	slices.SortFunc(found, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return found, err
}

// Changes is Diff as a user sees it.
func (f Trees) Changes(ctx context.Context, from, to plumbing.Hash) (changes []protocol.Change, err error) {
	found, err := f.Diff(ctx, from, to)
	for _, d := range found {
		changes = append(changes, ChangeOf(d.Path, d.From.Mode != filemode.Empty, d.To.Mode != filemode.Empty))
	}
	return changes, err
}

// ChangeOf is the change of a path that was there before, is there now, or both.
func ChangeOf(path string, was, is bool) protocol.Change {
	switch {
	case !was:
		return protocol.Change{Path: path, Kind: protocol.Added}
	case !is:
		return protocol.Change{Path: path, Kind: protocol.Deleted}
	}
	return protocol.Change{Path: path, Kind: protocol.Modified}
}

func (f Trees) appendDiff(ctx context.Context, found []Difference, dir string, from, to plumbing.Hash) ([]Difference, error) {
	if from == to {
		return found, ctx.Err()
	}
	before, errBefore := f.Folder(from)
	after, errAfter := f.Folder(to)
	err := cmp.Or(errBefore, errAfter)
	for name := range Names(before, after) {
		was, wasTree := Split(before[name])
		is, isTree := Split(after[name])
		switch {
		case err != nil:
			return nil, err
		case was.Mode == filemode.Submodule && !isTree.IsZero(), is.Mode == filemode.Submodule && !wasTree.IsZero():
			found = append(found, Difference{dir + name, before[name], after[name]})
			continue
		case was != is:
			found = append(found, Difference{dir + name, was, is})
		}
		found, err = f.appendDiff(ctx, found, dir+name+"/", wasTree, isTree)
	}
	return found, err
}
