package scan

import (
	"context"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/repo/objects"
)

// Snapshot stores what is new in the project's folder, and returns its tree. With
// intoGit, it fails with ErrPrivate if .git may not hold the files.
func (r *Scanner) Snapshot(ctx context.Context, v View, store *objects.Store, intoGit bool) (plumbing.Hash, error) {
	if intoGit && v.filtersAbove() {
		return plumbing.ZeroHash, ErrPrivate
	}
	var beside errgroup.Group
	beside.Go(store.RefreshPacks)
	previous := r.last
	if previous == nil {
		previous = &result{top: r.readHashCache()}
	}
	if err := beside.Wait(); err != nil {
		return plumbing.ZeroHash, err
	}
	// What an earlier process stored may have been pruned, or be in the other store. So may ours, if its tree is gone.
	allStored := r.last != nil && store.Has(r.last.top.tree)
	written := store.NewBatch()
	found, err := r.scan(ctx, v, request{previous: previous, allStored: allStored, batch: written, intoGit: intoGit})
	if err == nil && found.top.tree.IsZero() {
		found.top.tree, err = written.Put(plumbing.TreeObject, nil)
	}
	if err := written.Finish(err); err != nil {
		return plumbing.ZeroHash, err
	}
	r.last = found
	r.caching.Wait()
	r.caching.Go(func() { r.writeHashCache(found) }) // Only the next process needs it.
	if !store.IsPrivate() {
		return found.top.tree, nil // a commit of it does the flush
	}
	return found.top.tree, store.Flush()
}

// isStored reports whether the store has an object that the previous scan named.
func (s *walker) isStored(hash plumbing.Hash) bool { return s.allStored || s.batch.Has(hash) }

// storeTree writes a folder's tree, once those of the folders in it are written.
func (s *walker) storeTree(f, previous *folder) (err error) {
	for i := range f.items {
		if it := &f.items[i]; it.folder != nil {
			it.hash = it.folder.tree
		}
	}
	if previous != nil && sameEntries(f.items, previous.items) && s.isStored(previous.tree) {
		f.tree = previous.tree
		return nil
	}
	entries := make([]object.TreeEntry, 0, len(f.items))
	for _, it := range f.items {
		if !it.hash.IsZero() {
			entries = append(entries, object.TreeEntry{Name: it.name, Mode: it.mode, Hash: it.hash})
		}
	}
	if len(entries) > 0 {
		f.tree, err = s.batch.Put(plumbing.TreeObject, objects.EncodeTree(entries))
	}
	return err
}

// sameEntries reports whether two folders' items make the same tree. Those of an unchanged folder share their memory.
func sameEntries(a, b []item) bool {
	if len(a) > 0 && len(a) == len(b) && &a[0] == &b[0] {
		return true
	}
	return slices.EqualFunc(a, b, func(a, b item) bool { return a.hash == b.hash && a.mode == b.mode && a.name == b.name })
}
