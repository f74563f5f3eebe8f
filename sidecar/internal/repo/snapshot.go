package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
)

// Snapshot durably stores the bytes on disk in the project's folder. It takes
// no lock of git's, and reads only files whose stat has changed since the last.
func (r *Repo) Snapshot(ctx context.Context) (protocol.Snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.format.head(ctx)
	if err != nil {
		return protocol.Snapshot{}, err
	}
	tree, err := r.storeProject(ctx)
	if err != nil {
		return protocol.Snapshot{}, fmt.Errorf("take a snapshot: %w", err)
	}
	return protocol.Snapshot{Head: head, Tree: tree.String()}, nil
}

// LeftOut lists the untracked files that the last Snapshot skipped.
func (r *Repo) LeftOut() []protocol.LeftOut {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.last == nil {
		return nil
	}
	return slices.Clone(r.last.leftOut)
}

// Changes lists the files that differ between two snapshots, sorted by path.
func (r *Repo) Changes(ctx context.Context, from, to protocol.Snapshot) ([]protocol.Change, error) {
	before, beforeErr := parseHash(from.Tree)
	after, afterErr := parseHash(to.Tree)
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return nil, err
	}
	return newForest(r.objects).changes(ctx, before, after)
}

// ReadFile returns a file's bytes in a snapshot, or a symlink's target. The
// error is fs.ErrNotExist if the snapshot has no file at that slash-separated path.
func (r *Repo) ReadFile(ctx context.Context, s protocol.Snapshot, path string) ([]byte, error) {
	tree, err := parseHash(s.Tree)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	found, err := newForest(r.objects).lookup(tree, path)
	if err != nil {
		return nil, err
	}
	if !found.Mode.IsFile() {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fs.ErrNotExist}
	}
	return r.objects.readContent(found.Hash)
}

// hashesOf gives the zero hash for an empty field.
func hashesOf(s protocol.Snapshot) (head, tree plumbing.Hash, err error) {
	head, headErr := parseHash(s.Head)
	tree, treeErr := parseHash(s.Tree)
	return head, tree, errors.Join(headErr, treeErr)
}
