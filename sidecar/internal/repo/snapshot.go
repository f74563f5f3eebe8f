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

const ownRefs = "refs/autodev/"

// Snapshot durably stores the bytes on disk in the project's folder. It takes
// no lock of git's, and reads only files whose stat has changed since the last.
func (r *Repo) Snapshot(ctx context.Context) (protocol.Snapshot, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	head, err := r.readHead()
	if err != nil {
		return protocol.Snapshot{}, err
	}
	tree, err := r.storeProject(ctx)
	if err != nil {
		return protocol.Snapshot{}, fmt.Errorf("take a snapshot: %w", err)
	}
	snapshot := protocol.Snapshot{Tree: tree.String()}
	if !head.hash.IsZero() {
		snapshot.Head = head.hash.String()
	}
	return snapshot, nil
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

// Keep pins a snapshot as refs/autodev/<run>/<seq>: a commit of its tree whose
// parent is its head, so that both survive `git gc`. It replaces another
// snapshot under that name, and does nothing with checkpoints off.
func (r *Repo) Keep(ctx context.Context, run string, seq int64, s protocol.Snapshot) error {
	if !r.options.Checkpoints {
		return nil
	}
	name := fmt.Sprintf("%s%s/%d", ownRefs, run, seq)
	if err := r.keep(ctx, name, s); err != nil {
		return fmt.Errorf("keep the checkpoint %q: %w", name, err)
	}
	return nil
}

func (r *Repo) keep(ctx context.Context, name string, s protocol.Snapshot) error {
	if err := plumbing.ReferenceName(name).Validate(); err != nil {
		return err
	}
	head, tree, err := hashesOf(s)
	if err != nil {
		return err
	}
	if r.isKept(name, head, tree) {
		return nil
	}
	if !head.IsZero() {
		if _, err := r.objects.readCommit(head); errors.Is(err, plumbing.ErrObjectNotFound) {
			head = plumbing.ZeroHash
		} else if err != nil {
			return err
		}
	}
	commit, err := newForest(r.objects).commit(tree, head, ownSignature(), "autodev: checkpoint "+name[len(ownRefs):])
	if err != nil {
		return err
	}
	return r.writeRef(ctx, name, commit)
}

func (r *Repo) isKept(name string, head, tree plumbing.Hash) bool {
	kept, err := r.readRef(name)
	if err != nil || kept.hash.IsZero() {
		return false
	}
	commit, err := r.objects.readCommit(kept.hash)
	return err == nil && commit.TreeHash == tree && firstParent(commit) == head
}

// Changes lists the files that differ between two snapshots, sorted by path.
func (r *Repo) Changes(ctx context.Context, from, to protocol.Snapshot) ([]protocol.Change, error) {
	_, before, err := hashesOf(from)
	if err != nil {
		return nil, err
	}
	_, after, err := hashesOf(to)
	if err != nil {
		return nil, err
	}
	return newForest(r.objects).changes(ctx, before, after)
}

// ReadFile returns a file's bytes in a snapshot, or a symlink's target. The
// error is fs.ErrNotExist if the snapshot has no file at that slash-separated path.
func (r *Repo) ReadFile(ctx context.Context, s protocol.Snapshot, path string) ([]byte, error) {
	_, tree, err := hashesOf(s)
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
	for _, text := range []string{s.Head, s.Tree} {
		if text != "" && !plumbing.IsHash(text) {
			return head, tree, fmt.Errorf("a snapshot names %q, which is not a git hash", text)
		}
	}
	return plumbing.NewHash(s.Head), plumbing.NewHash(s.Tree), nil
}
