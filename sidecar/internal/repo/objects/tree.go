package objects

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"io/fs"
	"maps"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/index"
)

// EncodeTree puts entries in git's order and returns the tree object's content.
func EncodeTree(entries []object.TreeEntry) []byte {
	sort.Sort(object.TreeEntrySorter(entries))
	const usualSize = 48 // of an entry
	content := make([]byte, 0, usualSize*len(entries))
	for _, e := range entries {
		content = append(strconv.AppendUint(content, uint64(e.Mode), 8), ' ')
		content = append(append(content, e.Name...), 0)
		content = append(content, e.Hash[:]...)
	}
	return content
}

// Trees is the stored trees, plus drafts that exist only in memory until saved.
// The zero hash stands for a tree with no files.
type Trees struct {
	store  *Store
	drafts map[plumbing.Hash][]object.TreeEntry
	byName map[plumbing.Hash]map[string]object.TreeEntry // of the folders that Lookup has read
}

// Trees begins one piece of work on trees, which is not safe for concurrent use.
func (s *Store) Trees() Trees {
	return Trees{s, map[plumbing.Hash][]object.TreeEntry{}, map[plumbing.Hash]map[string]object.TreeEntry{}}
}

// Lookup returns what is at path in tree, or the zero entry.
func (f Trees) Lookup(tree plumbing.Hash, path string) (object.TreeEntry, error) {
	found := object.TreeEntry{Mode: filemode.Dir, Hash: tree}
	for _, name := range disk.Segments(path) {
		folder, err := f.folder(subtree(found))
		if err != nil {
			return object.TreeEntry{}, err
		}
		found = folder[name]
	}
	return found, nil
}

func (f Trees) folder(tree plumbing.Hash) (map[string]object.TreeEntry, error) {
	if f.byName[tree] == nil {
		entries, err := f.Entries(tree)
		if err != nil {
			return nil, err
		}
		f.byName[tree] = make(map[string]object.TreeEntry, len(entries))
		for _, e := range entries {
			f.byName[tree][e.Name] = e
		}
	}
	return f.byName[tree], nil
}

// ReadFile returns the bytes of a file or a symlink in tree, or else fs.ErrNotExist.
func (f Trees) ReadFile(tree plumbing.Hash, path string) ([]byte, error) {
	found, err := f.Lookup(tree, path)
	if err != nil {
		return nil, err
	} else if !found.Mode.IsFile() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return f.store.ReadContent(found.Hash)
}

// Entries lists one folder.
func (f Trees) Entries(tree plumbing.Hash) ([]object.TreeEntry, error) {
	if entries, ok := f.drafts[tree]; ok {
		return entries, nil
	}
	return f.store.readTree(tree)
}

func (f Trees) draft(entries []object.TreeEntry) plumbing.Hash {
	if len(entries) == 0 {
		return plumbing.ZeroHash
	}
	hash := plumbing.ComputeHash(plumbing.TreeObject, EncodeTree(entries))
	f.drafts[hash] = entries
	return hash
}

// DraftIndex drafts the tree of sorted index entries that all start with prefix.
func (f Trees) DraftIndex(prefix string, files []*index.Entry) plumbing.Hash {
	var entries []object.TreeEntry
	for len(files) > 0 {
		name, _, deeper := strings.Cut(files[0].Name[len(prefix):], "/")
		next, count := object.TreeEntry{Name: name, Mode: files[0].Mode, Hash: files[0].Hash}, 1
		if deeper {
			inside := prefix + name + "/"
			count = sort.Search(len(files), func(i int) bool { return !strings.HasPrefix(files[i].Name, inside) })
			next.Mode, next.Hash = filemode.Dir, f.DraftIndex(inside, files[:count])
		}
		entries, files = append(entries, next), files[count:]
	}
	return f.draft(entries)
}

// Graft drafts a copy of tree that has sub as the folder at path.
func (f Trees) Graft(tree plumbing.Hash, path []string, sub plumbing.Hash) (plumbing.Hash, error) {
	if len(path) == 0 {
		return sub, nil
	}
	folder, err := f.folder(tree)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if sub, err = f.Graft(subtree(folder[path[0]]), path[1:], sub); err != nil {
		return plumbing.ZeroHash, err
	}
	entries := slices.DeleteFunc(slices.Collect(maps.Values(folder)), func(e object.TreeEntry) bool { return e.Name == path[0] })
	if !sub.IsZero() {
		entries = append(entries, object.TreeEntry{Name: path[0], Mode: filemode.Dir, Hash: sub})
	}
	return f.draft(entries), nil
}

// Save stores a tree and all under it that the store lacks, be that a draft or
// an object in the private store. It returns the tree's true hash.
func (f Trees) Save(tree plumbing.Hash) (plumbing.Hash, error) {
	// After a power cut, an unkept tree can be there without those under it.
	_, isDraft := f.drafts[tree]
	if !isDraft && !tree.IsZero() && f.store.Has(tree) {
		return tree, nil
	}
	entries, err := f.Entries(tree)
	if err != nil {
		return tree, err
	}
	for _, e := range entries {
		if e.Mode == filemode.Dir {
			_, err = f.Save(e.Hash)
		} else if !isDraft && e.Mode != filemode.Submodule {
			err = f.saveBlob(e.Hash)
		}
		if err != nil {
			return tree, err
		}
	}
	return f.store.Put(plumbing.TreeObject, EncodeTree(entries))
}

func (f Trees) saveBlob(blob plumbing.Hash) error {
	if f.store.Has(blob) {
		return nil
	}
	content, err := f.store.ReadContent(blob)
	if err == nil {
		_, err = f.store.Put(plumbing.BlobObject, content)
	}
	return err
}

func subtree(e object.TreeEntry) plumbing.Hash {
	if e.Mode == filemode.Dir {
		return e.Hash
	}
	return plumbing.ZeroHash
}
