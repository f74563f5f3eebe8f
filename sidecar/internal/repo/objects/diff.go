package objects

import (
	"context"
	"slices"
	"strings"

	"autodev/shared/protocol"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Difference is a file that differs between two trees.
type Difference struct {
	protocol.Change
	From, To object.TreeEntry
}

// Diff lists the files that differ, sorted by path. It reads only trees that differ.
func (f Trees) Diff(ctx context.Context, from, to plumbing.Hash) ([]Difference, error) {
	found, err := f.appendDiff(ctx, nil, "", from, to)
	slices.SortFunc(found, func(a, b Difference) int { return strings.Compare(a.Path, b.Path) })
	return found, err
}

// Changes is Diff without the entries.
func (f Trees) Changes(ctx context.Context, from, to plumbing.Hash) (changes []protocol.Change, err error) {
	found, err := f.Diff(ctx, from, to)
	for _, d := range found {
		changes = append(changes, d.Change)
	}
	return changes, err
}

func (f Trees) appendDiff(ctx context.Context, found []Difference, dir string, from, to plumbing.Hash) ([]Difference, error) {
	if from == to {
		return found, ctx.Err()
	}
	pairs := map[string][2]object.TreeEntry{}
	for side, tree := range []plumbing.Hash{from, to} {
		entries, err := f.Entries(tree)
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			pair := pairs[e.Name]
			pair[side] = e
			pairs[e.Name] = pair
		}
	}
	for name, pair := range pairs {
		d := Difference{protocol.Change{Path: dir + name, Kind: protocol.Modified}, pair[0], pair[1]}
		if opensLink(d.From, d.To) || opensLink(d.To, d.From) {
			found = append(found, d)
			continue
		}
		var differs bool
		if d.Kind, differs = fileChange(d.From, d.To); differs {
			found = append(found, d)
		}
		var err error
		if found, err = f.appendDiff(ctx, found, d.Path+"/", subtree(d.From), subtree(d.To)); err != nil {
			return nil, err
		}
	}
	return found, nil
}

// opensLink reports whether only one side has an inner repository's files, which then cannot be compared.
func opensLink(link, files object.TreeEntry) bool {
	return link.Mode == filemode.Submodule && files.Mode == filemode.Dir
}

func fileChange(before, after object.TreeEntry) (protocol.ChangeKind, bool) {
	was := before.Mode != filemode.Empty && before.Mode != filemode.Dir
	is := after.Mode != filemode.Empty && after.Mode != filemode.Dir
	switch {
	case was && is:
		return protocol.Modified, before != after
	case was:
		return protocol.Deleted, true
	}
	return protocol.Added, is
}
