package copies

import (
	"fmt"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/objects"
)

// The copies are a git tree, so the private store verifies and frees them as it does
// checkpoints. A tree has no place for permissions, so each name starts with them: "600 .env".

const permissions = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// File is the copy of a file, a symlink or a folder.
type File struct {
	Mode fs.FileMode
	// Hash is zero for a folder.
	Hash plumbing.Hash
}

// folders holds, by the path of each folder, the files in it by name.
type folders map[string]map[string]File

func byFolder(all map[string]version) folders {
	grouped := folders{}
	for name, v := range all {
		dir := path.Dir(name)
		if grouped[dir] == nil {
			grouped[dir] = map[string]File{}
		}
		grouped[dir][path.Base(name)] = v.File
	}
	return grouped
}

// storeFolder writes the trees that the last copy lacks, and notes all in trees.
func (k *Keeper) storeFolder(batch *objects.Batch, all folders, dir string, trees map[plumbing.Hash]bool) (hash plumbing.Hash, err error) {
	var entries []object.TreeEntry
	for name, file := range all[dir] {
		entry := object.TreeEntry{Name: strconv.FormatUint(uint64(file.Mode&permissions), 8) + " " + name, Mode: filemode.Regular, Hash: file.Hash}
		if file.Mode.IsDir() {
			entry.Mode = filemode.Dir
			if entry.Hash, err = k.storeFolder(batch, all, path.Join(dir, name), trees); err != nil {
				return hash, err
			}
		} else if !file.Mode.IsRegular() {
			entry.Mode = filemode.Symlink
		}
		entries = append(entries, entry)
	}
	content := objects.EncodeTree(entries)
	hash = plumbing.ComputeHash(plumbing.TreeObject, content)
	if trees[hash] = true; k.trees[hash] {
		return hash, nil
	}
	return batch.Put(plumbing.TreeObject, content)
}

// Read lists the copies in a tree that Copy returned, by path.
func Read(store *objects.Store, tree string) (map[string]File, error) {
	top, err := objects.ParseHash(tree)
	if err != nil {
		return nil, err
	}
	all := map[string]File{}
	return all, readFolder(store.Trees(), top, "", all)
}

func readFolder(trees objects.Trees, tree plumbing.Hash, prefix string, into map[string]File) error {
	entries, err := trees.Folder(tree)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		octal, name, _ := strings.Cut(entry.Name, " ")
		perm, err := strconv.ParseUint(octal, 8, 32)
		if err != nil {
			return fmt.Errorf("%s is no tree of copies: %w", tree, err)
		}
		file := File{fs.FileMode(perm) & permissions, entry.Hash}
		switch entry.Mode {
		case filemode.Dir:
			file = File{Mode: file.Mode | fs.ModeDir}
			if err := readFolder(trees, entry.Hash, prefix+name+"/", into); err != nil {
				return err
			}
		case filemode.Symlink:
			file.Mode |= fs.ModeSymlink
		}
		into[prefix+name] = file
	}
	return nil
}
