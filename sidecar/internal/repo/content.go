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

// IsLink reports whether the entry stands for an inner repository whose files the tree lacks.
func (e Entry) IsLink() bool { return e.Mode == filemode.Submodule }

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
	blob, err := parseHash(hash)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	for _, dir := range slices.Concat([]string{r.options.Store}, r.objects.gitDirs) {
		if dir == "" {
			continue
		}
		if content, err := streamLoose(loosePath(dir, blob)); err == nil {
			return content, nil
		} else if !isAbsent(err) {
			return nil, fmt.Errorf("read git object %s: %w", hash, err)
		}
	}
	packed, err := r.objects.read(blob)
	if err != nil {
		return nil, err
	}
	return packed.Reader()
}

type looseStream struct {
	*objfile.Reader
	file *os.File
	kind plumbing.ObjectType
}

func streamLoose(path string) (*looseStream, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	stream := &looseStream{file: file}
	if stream.Reader, err = objfile.NewReader(file); err == nil {
		stream.kind, _, err = stream.Header()
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return stream, nil
}

func (s looseStream) Close() error { return errors.Join(s.Reader.Close(), s.file.Close()) }

// parseHash gives the zero hash for "".
func parseHash(text string) (plumbing.Hash, error) {
	if text != "" && !plumbing.IsHash(text) {
		return plumbing.ZeroHash, fmt.Errorf("%q is not a git hash", text)
	}
	return plumbing.NewHash(text), nil
}
