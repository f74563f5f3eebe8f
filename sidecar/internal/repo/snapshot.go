package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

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

func (r *Repo) storeProject(ctx context.Context) (plumbing.Hash, error) {
	settings, err := r.readConfig()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	staged, err := r.readIndex()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if err := r.objects.refreshPacks(); err != nil {
		return plumbing.ZeroHash, err
	}
	var previous *folder
	if r.last != nil {
		if !r.objects.has(r.last.top.tree) {
			// It was pruned, so the cache may name other objects that are gone.
			r.last = &scan{leftOut: r.last.leftOut, top: &folder{}}
		}
		previous = r.last.top
	}
	found, err := r.scan(ctx, settings, staged, scanRequest{previous: r.last, store: true})
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if err := r.storeFolder(found.top, previous); err != nil {
		return plumbing.ZeroHash, err
	}
	if found.top.tree.IsZero() {
		if found.top.tree, err = r.objects.put(plumbing.TreeObject, nil); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	r.last = found
	return found.top.tree, r.objects.flush()
}

// storeFolder writes the trees of the folders that differ from the previous scan's.
func (r *Repo) storeFolder(f, previous *folder) error {
	for i := range f.items {
		if it := &f.items[i]; it.folder != nil {
			if err := r.storeFolder(it.folder, previous.find(it.name).folder); err != nil {
				return err
			}
			it.hash = it.folder.tree
		}
	}
	same := func(a, b item) bool { return a.hash == b.hash && a.mode == b.mode && a.name == b.name }
	if previous != nil && slices.EqualFunc(f.items, previous.items, same) {
		f.tree = previous.tree
		return nil
	}
	var entries []object.TreeEntry
	for _, it := range f.items {
		if !it.hash.IsZero() {
			entries = append(entries, object.TreeEntry{Name: it.name, Mode: it.mode, Hash: it.hash})
		}
	}
	var err error
	if len(entries) > 0 {
		f.tree, err = r.objects.put(plumbing.TreeObject, encodeTree(entries))
	}
	return err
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
