package repo

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"golang.org/x/sync/errgroup"
)

// storeProject scans the project's folder, stores what is new, and returns its tree.
func (r *Repo) storeProject(ctx context.Context) (plumbing.Hash, error) {
	settings, err := r.readConfig()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	staged, err := r.readIndex()
	if err != nil {
		return plumbing.ZeroHash, err
	}
	if r.IsRepository() && !r.isPrivate() {
		if !r.filtersAbove(settings, staged) {
			if tree, err := r.storeIn(ctx, r.objects, settings, staged, true); !errors.Is(err, errPrivate) {
				return tree, err
			}
		}
		if err := r.turnPrivate(); err != nil {
			return plumbing.ZeroHash, err
		}
	}
	return r.storeIn(ctx, r.private, settings, staged, false)
}

func (r *Repo) storeIn(ctx context.Context, store *objectStore, settings config, staged *stagingArea, intoGit bool) (plumbing.Hash, error) {
	if err := store.refreshPacks(); err != nil {
		return plumbing.ZeroHash, err
	}
	var known knownHashes
	switch {
	case r.last == nil || r.last.top.tree.IsZero():
		// With a cache, however empty, the index is not believed. It may hold
		// bytes that were converted by a setting which has since been removed.
		r.last, known = &scan{top: &folder{}}, r.readKnown()
	case !store.has(r.last.top.tree):
		// It was pruned or is in the other store, so the cache may name other objects that are gone.
		r.last = &scan{leftOut: r.last.leftOut, top: &folder{}}
	}
	previous := r.last.top
	objects := store.newBatch()
	found, err := r.scan(ctx, settings, staged, scanRequest{previous: r.last, known: known, store: true, batch: objects, intoGit: intoGit})
	if err == nil {
		err = objects.storeTop(found.top, previous)
	}
	if err == nil && found.top.tree.IsZero() {
		found.top.tree, err = objects.put(plumbing.TreeObject, nil)
	}
	if err := objects.finish(err); err != nil {
		return plumbing.ZeroHash, err
	}
	r.last = found
	r.keepKnown(found)
	if store.target != store.private {
		return found.top.tree, nil // a commit of it does the flush
	}
	return found.top.tree, store.flush()
}

// storeTop is storeFolder with the outermost folders taken side by side.
func (b *batch) storeTop(top, previous *folder) error {
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i := range top.items {
		if it := &top.items[i]; it.folder != nil {
			workers.Go(func() error { return b.storeFolder(it, previous.find(it.name).folder) })
		}
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return b.storeTree(top, previous)
}

// storeFolder writes the trees of the folders that differ from the previous scan's.
func (b *batch) storeFolder(it *item, previous *folder) error {
	for i := range it.folder.items {
		if child := &it.folder.items[i]; child.folder != nil {
			if err := b.storeFolder(child, previous.find(child.name).folder); err != nil {
				return err
			}
		}
	}
	err := b.storeTree(it.folder, previous)
	it.hash = it.folder.tree
	return err
}

// storeTree writes the tree of a folder whose items all have their hashes.
func (b *batch) storeTree(f, previous *folder) error {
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
		f.tree, err = b.put(plumbing.TreeObject, encodeTree(entries))
	}
	return err
}
