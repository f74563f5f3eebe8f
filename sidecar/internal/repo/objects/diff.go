package objects

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/gitcli"
)

// EntryOf takes the zero entry for one that is absent.
func EntryOf(e object.TreeEntry) gitcli.Entry { return gitcli.NewEntry(e.Mode, e.Hash.String()) }

// Diff lists the files that differ, sorted by path. It reads only trees that differ.
// An inner repository's files cannot be compared with a link, so beside one they are given as one folder.
func (f Trees) Diff(ctx context.Context, from, to plumbing.Hash) ([]gitcli.Difference, error) {
	found, err := f.appendDiff(ctx, nil, "", from, to)
	slices.SortFunc(found, func(a, b gitcli.Difference) int { return strings.Compare(a.Path, b.Path) })
	return found, err
}

func (f Trees) appendDiff(ctx context.Context, found []gitcli.Difference, dir string, from, to plumbing.Hash) ([]gitcli.Difference, error) {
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
			found = append(found, gitcli.Difference{Path: dir + name, From: EntryOf(before[name]), To: EntryOf(after[name])})
			continue
		case was != is:
			found = append(found, gitcli.Difference{Path: dir + name, From: EntryOf(was), To: EntryOf(is)})
		}
		found, err = f.appendDiff(ctx, found, dir+name+"/", wasTree, isTree)
	}
	return found, err
}
