package repo

import (
	"context"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/objects"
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

func entryOf(e object.TreeEntry) Entry {
	if e.Mode == filemode.Empty || e.Mode == filemode.Dir {
		return Entry{}
	}
	return Entry{e.Mode, e.Hash.String()}
}

// Changes lists the files that differ between two snapshots, sorted by path.
func (r *Repo) Changes(ctx context.Context, from, to protocol.Snapshot) ([]protocol.Change, error) {
	before, beforeErr := objects.ParseHash(from.Tree)
	after, afterErr := objects.ParseHash(to.Tree)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return r.objects.Trees().Changes(ctx, before, after)
}

// Differences is Changes with what each side has. "" is the empty tree.
func (r *Repo) Differences(ctx context.Context, fromTree, toTree string) (all []Difference, err error) {
	from, fromErr := objects.ParseHash(fromTree)
	to, toErr := objects.ParseHash(toTree)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	found, err := r.objects.Trees().Diff(ctx, from, to)
	for _, d := range found {
		all = append(all, Difference{d.Path, entryOf(d.From), entryOf(d.To)})
	}
	return all, err
}

// Folder gives the entries of one tree by their names, with those of the trees in it.
func (r *Repo) Folder(ctx context.Context, tree string) (map[string]Entry, error) {
	hash, err := objects.ParseHash(tree)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	found, err := r.objects.Trees().Folder(hash)
	entries := make(map[string]Entry, len(found))
	for _, e := range found {
		entries[e.Name] = Entry{e.Mode, e.Hash.String()}
	}
	return entries, err
}

// ReadFile returns a file's bytes in a snapshot, or a symlink's target. The
// error is fs.ErrNotExist if the snapshot has no file at that slash-separated path.
func (r *Repo) ReadFile(ctx context.Context, s protocol.Snapshot, path string) ([]byte, error) {
	tree, err := objects.ParseHash(s.Tree)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return r.objects.Trees().ReadFile(tree, path)
}

// OpenBlob streams the bytes of an Entry's file, or its symlink's target.
func (r *Repo) OpenBlob(ctx context.Context, hash string) (io.ReadCloser, error) {
	blob, err := objects.ParseHash(hash)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return r.objects.Stream(blob)
}
