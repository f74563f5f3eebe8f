package objects

import (
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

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

// Folder is a tree's entries by name. The zero entry stands for a name that it lacks.
type Folder map[string]object.TreeEntry

// Encode returns the tree object's content.
func (f Folder) Encode() []byte { return EncodeTree(slices.Collect(maps.Values(f))) }

// Set takes the name out for an entry with no hash.
func (f Folder) Set(name string, mode filemode.FileMode, hash plumbing.Hash) {
	if f[name] = (object.TreeEntry{Name: name, Mode: mode, Hash: hash}); hash.IsZero() {
		delete(f, name)
	}
}

// Names yields those that any of the folders has.
func Names(folders ...Folder) iter.Seq[string] {
	all := Folder{}
	for _, folder := range folders {
		maps.Copy(all, folder)
	}
	return maps.Keys(all)
}

// Trees is the stored trees, plus drafts that exist only in memory until saved.
// The zero hash stands for a tree with no files.
type Trees struct {
	// Strict refuses a tree that has a name twice, as one entry would hide the other from a search.
	Strict bool

	store  *Store
	known  map[plumbing.Hash]Folder
	drafts map[plumbing.Hash]bool
}

// Trees begins one piece of work on trees, which is not safe for concurrent use.
func (s *Store) Trees() Trees {
	return Trees{store: s, known: map[plumbing.Hash]Folder{}, drafts: map[plumbing.Hash]bool{}}
}

// Lookup returns what is at path in tree, or the zero entry.
func (f Trees) Lookup(tree plumbing.Hash, path string) (object.TreeEntry, error) {
	found := object.TreeEntry{Mode: filemode.Dir, Hash: tree}
	for _, name := range disk.Segments(path) {
		folder, err := f.Folder(subtree(found))
		if err != nil {
			return object.TreeEntry{}, err
		}
		found = folder[name]
	}
	return found, nil
}

// Folder returns what the caller must not change.
func (f Trees) Folder(tree plumbing.Hash) (Folder, error) {
	if folder, ok := f.known[tree]; ok {
		return folder, nil
	}
	entries, err := f.store.readTree(tree)
	if err != nil {
		return nil, err
	}
	folder := make(Folder, len(entries))
	for _, e := range entries {
		folder[e.Name] = e
	}
	if f.Strict && len(folder) < len(entries) {
		return nil, fmt.Errorf("the tree %s has a name twice", tree)
	}
	f.known[tree] = folder
	return folder, nil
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

func (f Trees) draft(folder Folder) plumbing.Hash {
	if len(folder) == 0 {
		return plumbing.ZeroHash
	}
	hash := plumbing.ComputeHash(plumbing.TreeObject, folder.Encode())
	f.known[hash], f.drafts[hash] = folder, true
	return hash
}

// DraftIndex drafts the tree of sorted index entries that all start with prefix.
func (f Trees) DraftIndex(prefix string, files []*index.Entry) plumbing.Hash {
	folder := Folder{}
	for len(files) > 0 {
		name, _, deeper := strings.Cut(files[0].Name[len(prefix):], "/")
		next, count := object.TreeEntry{Name: name, Mode: files[0].Mode, Hash: files[0].Hash}, 1
		if deeper {
			inside := prefix + name + "/"
			count = sort.Search(len(files), func(i int) bool { return !strings.HasPrefix(files[i].Name, inside) })
			next.Mode, next.Hash = filemode.Dir, f.DraftIndex(inside, files[:count])
		}
		folder[name], files = next, files[count:]
	}
	return f.draft(folder)
}

// Graft drafts a copy of tree that has sub as the folder at path.
func (f Trees) Graft(tree plumbing.Hash, path []string, sub plumbing.Hash) (plumbing.Hash, error) {
	if len(path) == 0 {
		return sub, nil
	}
	folder, err := f.Folder(tree)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	sub, err = f.Graft(subtree(folder[path[0]]), path[1:], sub)
	folder = maps.Clone(folder)
	folder.Set(path[0], filemode.Dir, sub)
	return f.draft(folder), err
}

// Save stores a tree and all under it that the store lacks, be that a draft or
// an object in the private store. It returns the tree's true hash.
func (f Trees) Save(tree plumbing.Hash) (plumbing.Hash, error) {
	// After a power cut, an unkept tree can be there without those under it.
	isDraft := f.drafts[tree]
	if !isDraft && !tree.IsZero() && f.store.Has(tree) {
		return tree, nil
	}
	entries, err := f.Folder(tree)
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
	return f.store.Put(plumbing.TreeObject, entries.Encode())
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

// Split gives an entry as a file or as a tree, and the other as zero.
func Split(e object.TreeEntry) (file object.TreeEntry, tree plumbing.Hash) {
	if e.Mode == filemode.Dir {
		return file, e.Hash
	}
	return e, tree
}

func subtree(e object.TreeEntry) plumbing.Hash {
	_, tree := Split(e)
	return tree
}
