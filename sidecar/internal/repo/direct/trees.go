package direct

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
)

// folder is a tree's entries, by name. The zero entry stands for a name that it lacks.
type folder map[string]object.TreeEntry

// folder refuses a tree that has a name twice, as one entry would hide the other from a search.
func (c checkout) folder(tree plumbing.Hash) (folder, error) {
	entries, err := c.store.Trees().Entries(tree)
	found := make(folder, len(entries))
	for _, entry := range entries {
		found[entry.Name] = entry
	}
	if len(found) < len(entries) {
		return nil, gitcli.ErrNeedsGit
	}
	return found, err
}

// sideBySide visits each name that any of the trees has, with the entry of each.
func (c checkout) sideBySide(trees []plumbing.Hash, visit func(name string, sides []object.TreeEntry) error) (err error) {
	folders, names := make([]folder, len(trees)), folder{}
	for i, tree := range trees {
		if folders[i], err = c.folder(tree); err != nil {
			return err
		}
		maps.Copy(names, folders[i])
	}
	sides := make([]object.TreeEntry, len(trees))
	for name := range names {
		for i := range folders {
			sides[i] = folders[i][name]
		}
		if err := visit(name, sides); err != nil {
			return err
		}
	}
	return nil
}

// split gives an entry as a file or as a tree, and the other as zero.
func split(entry object.TreeEntry) (file object.TreeEntry, tree plumbing.Hash) {
	if entry.Mode == filemode.Dir {
		return file, entry.Hash
	}
	return entry, tree
}

// treeOf takes a commit's revision, or a tree's hash.
func (c checkout) treeOf(name string) (plumbing.Hash, error) {
	hash, err := c.revision(name)
	if err != nil || hash.IsZero() {
		return hash, gitcli.ErrNeedsGit
	}
	if commit, err := c.node(hash); err == nil {
		return commit.tree, nil
	}
	return hash, nil // if it is no tree either, it will not be read as one
}

func (c checkout) Diff(from, to string) (edits []gitcli.Edit, err error) {
	before, errBefore := c.treeOf(from)
	after, errAfter := c.treeOf(to)
	if errBefore != nil || errAfter != nil || c.hasStandIns() {
		return nil, gitcli.ErrNeedsGit
	}
	err = c.diff(&edits, "", before, after)
	slices.SortFunc(edits, func(a, b gitcli.Edit) int { return strings.Compare(a.Path, b.Path) })
	return edits, err
}

func (c checkout) Edits(commit string) ([]gitcli.Edit, error) {
	found, err := c.named(commit)
	if err != nil || len(found[0].parents) != 1 {
		return nil, gitcli.ErrNeedsGit
	}
	return c.Diff(found[0].parents[0].String(), commit)
}

func (c checkout) diff(edits *[]gitcli.Edit, dir string, from, to plumbing.Hash) error {
	return c.sideBySide([]plumbing.Hash{from, to}, func(name string, sides []object.TreeEntry) error {
		was, wasTree := split(sides[0])
		is, isTree := split(sides[1])
		if was != is {
			*edits = append(*edits, gitcli.Edit{
				Path: dir + name, Old: was.Hash.String(), New: is.Hash.String(),
				OldMode: fmt.Sprintf("%06o", uint32(was.Mode)), NewMode: fmt.Sprintf("%06o", uint32(is.Mode)),
				IsLink: is.Mode == filemode.Submodule, IsAdded: was.Mode == filemode.Empty,
			})
		}
		if wasTree == isTree {
			return nil
		}
		return c.diff(edits, dir+name+"/", wasTree, isTree)
	})
}

func (c checkout) Merge(ours, theirs string) (string, error) {
	tips, base, err := c.meet(ours, theirs)
	if err != nil {
		return "", err
	}
	tree, err := c.merge(base.tree, tips[0].tree, tips[1].tree)
	return tree.String(), err
}

// merge gives up at a name that both sides changed, even alike, unless both have a folder there.
// That leaves to git every case in which a file or a folder that was renamed could matter.
func (c checkout) merge(base, ours, theirs plumbing.Hash) (plumbing.Hash, error) {
	var merged []object.TreeEntry
	err := c.sideBySide([]plumbing.Hash{base, ours, theirs}, func(_ string, sides []object.TreeEntry) (err error) {
		was, entry, other := sides[0], sides[1], sides[2]
		switch wasFile, wasTree := split(was); {
		case other == was:
		case entry == was:
			entry = other
		case entry.Mode == filemode.Dir && other.Mode == filemode.Dir && wasFile.Mode == filemode.Empty:
			entry.Hash, err = c.merge(wasTree, entry.Hash, other.Hash)
		default:
			err = gitcli.ErrNeedsGit
		}
		if entry.Mode != filemode.Empty {
			merged = append(merged, entry)
		}
		return err
	})
	if err != nil || len(merged) == 0 {
		return plumbing.ZeroHash, gitcli.ErrNeedsGit
	}
	return c.store.Put(plumbing.TreeObject, objects.EncodeTree(merged))
}
