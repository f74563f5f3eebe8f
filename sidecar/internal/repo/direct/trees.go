package direct

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
)

// treeOf takes a commit's revision, or a tree's hash.
func (c checkout) treeOf(name string) (plumbing.Hash, error) {
	hash, err := c.revision(name)
	if err != nil || hash.IsZero() {
		return hash, gitcli.ErrNeedsGit
	}
	if commit, err := c.history.Commit(hash); err == nil {
		return commit.TreeHash, nil
	}
	_, err = c.trees.Folder(hash)
	return hash, err
}

func (c checkout) Diff(from, to string) ([]gitcli.Difference, error) {
	before, errBefore := c.treeOf(from)
	after, errAfter := c.treeOf(to)
	if errBefore != nil || errAfter != nil || c.hasStandIns() {
		return nil, gitcli.ErrNeedsGit
	}
	found, err := c.trees.Diff(context.Background(), before, after)
	if slices.ContainsFunc(found, func(d gitcli.Difference) bool { return d.From.Mode == filemode.Dir || d.To.Mode == filemode.Dir }) {
		return nil, gitcli.ErrNeedsGit // git lists the files that stand in a link's place
	}
	return found, err
}

func (c checkout) DiffEach(commits []string) (edits []gitcli.Difference, err error) {
	found, err := c.named(commits...)
	for i, commit := range found {
		if commit.NumParents() != 1 {
			return nil, gitcli.ErrNeedsGit
		}
		own, err := c.Diff(objects.FirstParent(commit), commits[i])
		if err != nil {
			return nil, err
		}
		for _, edit := range own {
			edit.Commit = commits[i]
			edits = append(edits, edit)
		}
	}
	return edits, err
}

func (c checkout) Merge(ours, theirs string) (string, error) {
	tips, base, err := c.meet(ours, theirs)
	if err != nil {
		return "", err
	}
	tree, err := c.merge(base.TreeHash, tips[0].TreeHash, tips[1].TreeHash)
	return tree.String(), err
}

// merge gives up at a name that both sides changed, even alike, unless both have a folder there.
// That leaves to git every case in which a file or a folder that was renamed could matter.
func (c checkout) merge(baseTree, ourTree, theirTree plumbing.Hash) (_ plumbing.Hash, err error) {
	base, errBase := c.trees.Folder(baseTree)
	ours, errOurs := c.trees.Folder(ourTree)
	theirs, errTheirs := c.trees.Folder(theirTree)
	merged := objects.Folder{}
	for name := range objects.Names(base, ours, theirs) {
		was, entry, other := base[name], ours[name], theirs[name]
		switch wasFile, wasTree := objects.Split(was); {
		case other == was:
		case entry == was:
			entry = other
		case entry.Mode == filemode.Dir && other.Mode == filemode.Dir && wasFile.Mode == filemode.Empty:
			if entry.Hash, err = c.merge(wasTree, entry.Hash, other.Hash); err != nil {
				return plumbing.ZeroHash, err
			}
		default:
			return plumbing.ZeroHash, gitcli.ErrNeedsGit
		}
		if entry.Mode != filemode.Empty {
			merged[name] = entry
		}
	}
	if cmp.Or(errBase, errOurs, errTheirs) != nil || len(merged) == 0 {
		return plumbing.ZeroHash, gitcli.ErrNeedsGit
	}
	return c.store.Put(plumbing.TreeObject, merged.Encode())
}
