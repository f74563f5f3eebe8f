package repo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/shirou/gopsutil/v4/process"

	"autodev/shared/protocol"
)

const (
	pinAttempts = 3
	// gcPatience is how long a pin waits for a `git gc`. An agent's post waits with it.
	gcPatience = 20 * time.Second
	gcInterval = 20 * time.Millisecond
)

// pinInGit writes a pin, and writes it again if a `git gc --prune=now` has damaged it.
//
// Such a gc deletes all that no ref led to when it looked, even what was written
// since. One that begins after the ref is written spares the pin, so a pin that
// is whole once the gc under way has ended stays whole.
func (r *Repo) pinInGit(ctx context.Context, name string, s protocol.Snapshot) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for attempt := 1; ; attempt++ {
		err := r.format.pin(ctx, name, s)
		gcEnded := r.awaitGC(ctx)
		if err == nil {
			err = errors.Join(r.format.verifyPin(ctx, name), r.Verify(ctx, r.wholeTree, s.Tree))
		}
		if err == nil && gcEnded {
			r.wholeTree = s.Tree
		}
		if !errors.Is(err, ErrMissingObject) && !isAbsent(err) {
			return err
		}
		if attempt == pinAttempts {
			// A ref to missing objects would break the user's `git gc` and `git fetch`.
			return errors.Join(err, r.format.unpin(ctx, []string{name}))
		}
		// The cache names objects that are gone. The files on disk can supply them.
		r.last, r.wholeTree = &scan{top: &folder{}}, ""
		_, _ = r.storeProject(ctx) // the next attempt shows whether it helped
	}
}

// awaitGC waits a while for the `git gc` that is under way, and reports whether none is left.
func (l layout) awaitGC(ctx context.Context) bool {
	for deadline := time.Now().Add(gcPatience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(gcInterval) {
		var pid int32
		text, _ := readText(filepath.Join(l.commonDir, "gc.pid"))
		if _, err := fmt.Sscan(text, &pid); err != nil {
			return true
		}
		if alive, _ := process.PidExistsWithContext(ctx, pid); !alive {
			return true
		}
	}
	return false
}

// Verify returns an error if a folder or file of a tree is gone from the store.
// It passes over what the tree shares with whole, a tree that was verified before, or "".
func (r *Repo) Verify(ctx context.Context, whole, tree string) error {
	known, knownErr := parseHash(whole)
	top, topErr := parseHash(tree)
	if err := errors.Join(knownErr, topErr, r.objects.refreshPacks()); err != nil {
		return err
	}
	return r.objects.verify(ctx, known, top)
}

func (s *objectStore) verify(ctx context.Context, whole, tree plumbing.Hash) error {
	if tree == whole || ctx.Err() != nil {
		return ctx.Err()
	}
	entries, err := s.readTree(tree)
	if err != nil {
		return err
	}
	known := map[string]object.TreeEntry{}
	wholeEntries, _ := s.readTree(whole) // without them, all is looked at
	for _, e := range wholeEntries {
		known[e.Name] = e
	}
	for _, e := range entries {
		switch {
		case e.Mode == filemode.Dir:
			err = s.verify(ctx, subtree(known[e.Name]), e.Hash)
		case e.Mode != filemode.Submodule && e.Hash != known[e.Name].Hash && !s.holds(e.Hash):
			_, err = s.read(e.Hash) // a `git gc` may only have moved it
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// holds is a quick look for an object, which changes nothing.
func (s *objectStore) holds(hash plumbing.Hash) bool {
	for _, dir := range []string{s.target, s.gitDirs[0]} {
		if stat, err := statPath(loosePath(dir, hash)); err == nil {
			return stat.size > 0
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, packed := s.packWith(hash)
	return packed
}

// Committed is the project's folder as a commit has it, to stand in for a damaged snapshot.
func (r *Repo) Committed(commit string) (protocol.Snapshot, error) {
	trees := newForest(r.objects)
	tree, err := trees.projectAt(commit, r.prefix)
	if err == nil {
		tree, err = trees.save(tree)
	}
	return protocol.Snapshot{Head: commit, Tree: tree.String()}, err
}
