package repo

import (
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/shared/protocol"
)

// encodeTree puts entries in git's order and returns the tree object's content.
func encodeTree(entries []object.TreeEntry) []byte {
	sort.Sort(object.TreeEntrySorter(entries))
	var content []byte
	for _, e := range entries {
		content = append(strconv.AppendUint(content, uint64(e.Mode), 8), ' ')
		content = append(append(content, e.Name...), 0)
		content = append(content, e.Hash[:]...)
	}
	return content
}

// forest is the stored trees, plus drafts that exist only in memory until saved.
// The zero hash stands for a tree with no files.
type forest struct {
	objects *objectStore
	drafts  map[plumbing.Hash][]object.TreeEntry
}

func newForest(objects *objectStore) forest {
	return forest{objects: objects, drafts: map[plumbing.Hash][]object.TreeEntry{}}
}

func (f forest) entries(tree plumbing.Hash) ([]object.TreeEntry, error) {
	if entries, ok := f.drafts[tree]; ok {
		return entries, nil
	}
	return f.objects.readTree(tree)
}

func (f forest) draft(entries []object.TreeEntry) plumbing.Hash {
	if len(entries) == 0 {
		return plumbing.ZeroHash
	}
	hash := plumbing.ComputeHash(plumbing.TreeObject, encodeTree(entries))
	f.drafts[hash] = entries
	return hash
}

// draftIndex drafts the tree of sorted index entries that all start with prefix.
func (f forest) draftIndex(prefix string, files []*entry) plumbing.Hash {
	var entries []object.TreeEntry
	for len(files) > 0 {
		name, _, deeper := strings.Cut(files[0].Name[len(prefix):], "/")
		next, count := object.TreeEntry{Name: name, Mode: files[0].Mode, Hash: files[0].Hash}, 1
		if deeper {
			inside := prefix + name + "/"
			count = sort.Search(len(files), func(i int) bool { return !strings.HasPrefix(files[i].Name, inside) })
			next.Mode, next.Hash = filemode.Dir, f.draftIndex(inside, files[:count])
		}
		entries, files = append(entries, next), files[count:]
	}
	return f.draft(entries)
}

// graft drafts a copy of tree that has sub as the folder at path.
func (f forest) graft(tree plumbing.Hash, path []string, sub plumbing.Hash) (plumbing.Hash, error) {
	if len(path) == 0 {
		return sub, nil
	}
	entries, err := f.entries(tree)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if sub, err = f.graft(subtree(named(entries, path[0])), path[1:], sub); err != nil {
		return plumbing.ZeroHash, err
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e object.TreeEntry) bool { return e.Name == path[0] })
	if !sub.IsZero() {
		entries = append(entries, object.TreeEntry{Name: path[0], Mode: filemode.Dir, Hash: sub})
	}
	return f.draft(entries), nil
}

// save stores a tree and all under it that the store lacks, be that a draft or
// an object in the private store. It returns the tree's true hash.
func (f forest) save(tree plumbing.Hash) (plumbing.Hash, error) {
	// After a power cut, an unkept tree can be there without those under it.
	_, isDraft := f.drafts[tree]
	if !isDraft && !tree.IsZero() && f.objects.has(tree) {
		return tree, nil
	}
	entries, err := f.entries(tree)
	if err != nil {
		return tree, err
	}
	for _, e := range entries {
		if e.Mode == filemode.Dir {
			_, err = f.save(e.Hash)
		} else if !isDraft && e.Mode != filemode.Submodule {
			err = f.saveBlob(e.Hash)
		}
		if err != nil {
			return tree, err
		}
	}
	return f.objects.put(plumbing.TreeObject, encodeTree(entries))
}

func (f forest) saveBlob(blob plumbing.Hash) error {
	if f.objects.has(blob) {
		return nil
	}
	content, err := f.objects.readContent(blob)
	if err == nil {
		_, err = f.objects.put(plumbing.BlobObject, content)
	}
	return err
}

// lookup returns what is at path in tree, or the zero entry.
func (f forest) lookup(tree plumbing.Hash, path string) (object.TreeEntry, error) {
	found := object.TreeEntry{Mode: filemode.Dir, Hash: tree}
	for _, name := range segments(path) {
		entries, err := f.entries(subtree(found))
		if err != nil {
			return object.TreeEntry{}, err
		}
		found = named(entries, name)
	}
	return found, nil
}

func named(entries []object.TreeEntry, name string) object.TreeEntry {
	if i := slices.IndexFunc(entries, func(e object.TreeEntry) bool { return e.Name == name }); i >= 0 {
		return entries[i]
	}
	return object.TreeEntry{}
}

func subtree(e object.TreeEntry) plumbing.Hash {
	if e.Mode == filemode.Dir {
		return e.Hash
	}
	return plumbing.ZeroHash
}

// changes lists the files that differ, sorted by path. It reads only trees that differ.
func (f forest) changes(ctx context.Context, from, to plumbing.Hash) ([]protocol.Change, error) {
	changes, err := f.appendChanges(ctx, nil, "", from, to)
	slices.SortFunc(changes, func(a, b protocol.Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, err
}

func (f forest) appendChanges(ctx context.Context, changes []protocol.Change, dir string, from, to plumbing.Hash) ([]protocol.Change, error) {
	if from == to {
		return changes, ctx.Err()
	}
	pairs := map[string][2]object.TreeEntry{}
	for side, tree := range []plumbing.Hash{from, to} {
		entries, err := f.entries(tree)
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
		if opensLink(pair[0], pair[1]) || opensLink(pair[1], pair[0]) {
			changes = append(changes, protocol.Change{Path: dir + name, Kind: protocol.Modified})
			continue
		}
		if kind, ok := fileChange(pair[0], pair[1]); ok {
			changes = append(changes, protocol.Change{Path: dir + name, Kind: kind})
		}
		var err error
		if changes, err = f.appendChanges(ctx, changes, dir+name+"/", subtree(pair[0]), subtree(pair[1])); err != nil {
			return nil, err
		}
	}
	return changes, nil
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
