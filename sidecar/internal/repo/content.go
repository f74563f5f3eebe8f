package repo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Entry is a file, a symlink or a nested repository in a tree. The zero Entry is absent.
type Entry struct {
	Mode filemode.FileMode
	Hash string
}

// Difference is a path, from the project's folder, at which two trees differ.
type Difference struct {
	Path     string
	From, To Entry
}

// Differences compares two trees, and sorts the result by path. "" is the empty tree.
func (r *Repo) Differences(ctx context.Context, fromTree, toTree string) ([]Difference, error) {
	from, fromErr := parseHash(fromTree)
	to, toErr := parseHash(toTree)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	trees := newForest(r.objects)
	changes, err := trees.changes(ctx, from, to)
	if err != nil {
		return nil, err
	}
	before, after := newTreeReader(trees, from), newTreeReader(trees, to)
	var found []Difference
	for _, change := range changes {
		was, wasErr := before.find(change.Path)
		is, isErr := after.find(change.Path)
		if err := errors.Join(wasErr, isErr); err != nil {
			return nil, err
		}
		found = append(found, Difference{change.Path, entryOf(was), entryOf(is)})
	}
	return found, nil
}

func entryOf(e object.TreeEntry) Entry {
	if e.Mode == filemode.Empty || e.Mode == filemode.Dir {
		return Entry{}
	}
	return Entry{e.Mode, e.Hash.String()}
}

// treeReader finds many paths in one tree, and reads each folder once.
type treeReader struct {
	trees   forest
	top     plumbing.Hash
	folders map[plumbing.Hash]map[string]object.TreeEntry
}

func newTreeReader(trees forest, top plumbing.Hash) treeReader {
	return treeReader{trees, top, map[plumbing.Hash]map[string]object.TreeEntry{}}
}

func (t treeReader) find(path string) (object.TreeEntry, error) {
	found := object.TreeEntry{Mode: filemode.Dir, Hash: t.top}
	for _, name := range segments(path) {
		tree := subtree(found)
		if t.folders[tree] == nil {
			entries, err := t.trees.entries(tree)
			if err != nil {
				return object.TreeEntry{}, err
			}
			t.folders[tree] = make(map[string]object.TreeEntry, len(entries))
			for _, e := range entries {
				t.folders[tree][e.Name] = e
			}
		}
		found = t.folders[tree][name]
	}
	return found, nil
}

// OpenBlob streams the bytes of an Entry's file, or its symlink's target.
func (r *Repo) OpenBlob(ctx context.Context, hash string) (io.ReadCloser, error) {
	content, _, err := r.openBlob(ctx, hash)
	return content, err
}

func (r *Repo) openBlob(ctx context.Context, hash string) (content io.ReadCloser, size int64, err error) {
	blob, err := parseHash(hash)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, 0, err
	}
	for _, dir := range slices.Concat([]string{r.options.Store}, r.objects.gitDirs) {
		if dir == "" {
			continue
		}
		if content, size, err = streamLoose(loosePath(dir, blob)); err == nil {
			return content, size, nil
		} else if !isAbsent(err) {
			return nil, 0, fmt.Errorf("read git object %s: %w", hash, err)
		}
	}
	packed, err := r.objects.read(blob)
	if err != nil {
		return nil, 0, err
	}
	content, err = packed.Reader()
	return content, packed.Size(), err
}

type looseStream struct {
	*objfile.Reader
	file *os.File
}

func streamLoose(path string) (content io.ReadCloser, size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	reader, err := objfile.NewReader(file)
	if err == nil {
		_, size, err = reader.Header()
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return looseStream{reader, file}, size, nil
}

func (s looseStream) Close() error { return errors.Join(s.Reader.Close(), s.file.Close()) }

// parseHash gives the zero hash for "".
func parseHash(text string) (plumbing.Hash, error) {
	if text != "" && !plumbing.IsHash(text) {
		return plumbing.ZeroHash, fmt.Errorf("%q is not a git hash", text)
	}
	return plumbing.NewHash(text), nil
}
