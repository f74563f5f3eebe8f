package scan

import (
	"context"
	"runtime"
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
	if err := store.RefreshPacks(); err != nil {
		return plumbing.ZeroHash, err
	}
	var known hashCache
	switch {
	case r.last == nil || r.last.top.tree.IsZero():
		// With a cache, however empty, the index is not believed. It may hold
		// bytes that were converted by a setting which has since been removed.
		r.last, known = &result{top: &folder{}}, r.readHashCache()
	case !store.Has(r.last.top.tree):
		// It was pruned or is in the other store, so the cache may name other objects that are gone.
		r.last = &result{leftOut: r.last.leftOut, top: &folder{}}
	}
	previous := r.last.top
	written := store.NewBatch()
	found, err := r.scan(ctx, v, request{previous: r.last, cache: known, batch: written, intoGit: intoGit})
	if err == nil {
		err = storeTop(written, found.top, previous)
	}
	if err == nil && found.top.tree.IsZero() {
		found.top.tree, err = written.Put(plumbing.TreeObject, nil)
	}
	if err := written.Finish(err); err != nil {
		return plumbing.ZeroHash, err
	}
	r.last = found
	r.writeHashCache(found)
	if !store.IsPrivate() {
		return found.top.tree, nil // a commit of it does the flush
	}
	return found.top.tree, store.Flush()
}

// storeTop is storeFolder with the outermost folders taken side by side.
func storeTop(b *objects.Batch, top, previous *folder) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range top.items {
		if it := &top.items[i]; it.folder != nil {
			workers.Go(func() error { return storeFolder(b, it, previous.find(it.name).folder) })
		}
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return storeTree(b, top, previous)
}

// storeFolder writes the trees of the folders that differ from the previous scan's.
func storeFolder(b *objects.Batch, it *item, previous *folder) error {
	for i := range it.folder.items {
		if child := &it.folder.items[i]; child.folder != nil {
			if err := storeFolder(b, child, previous.find(child.name).folder); err != nil {
				return err
			}
		}
	}
	err := storeTree(b, it.folder, previous)
	it.hash = it.folder.tree
	return err
}

// storeTree writes the tree of a folder whose items all have their hashes.
func storeTree(b *objects.Batch, f, previous *folder) error {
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
		f.tree, err = b.Put(plumbing.TreeObject, objects.EncodeTree(entries))
	}
	return err
}
