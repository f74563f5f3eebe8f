package repo

import (
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/objects"
)

// ErrMissingObject means that the repository lacks an object, as after .git was replaced.
var ErrMissingObject = objects.ErrMissing

const pinAttempts = 3

// pinInGit writes a pin, and writes it again if a `git gc --prune=now` has damaged it.
//
// Such a gc deletes all that no ref led to when it looked, even what was written
// since. One that begins after the ref is written spares the pin, so a pin that
// is whole once the gc under way has ended stays whole.
func (r *Repo) pinInGit(ctx context.Context, name string, s protocol.Snapshot) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	for attempt := 1; ; attempt++ {
		err := r.writePin(ctx, name, s)
		gcEnded := r.dir.AwaitGC(ctx)
		if err == nil {
			_, missing := r.readPin(ctx, name)
			err = errors.Join(missing, r.Verify(ctx, r.wholeTree, s.Tree))
		}
		if err == nil && gcEnded {
			r.wholeTree = s.Tree
		}
		if !errors.Is(err, ErrMissingObject) && !disk.IsAbsent(err) {
			return err
		}
		if attempt == pinAttempts {
			// A ref to missing objects would break the user's `git gc` and `git fetch`.
			return errors.Join(err, r.refs.Delete(ctx, []string{name}))
		}
		// The cache names objects that are gone. The files on disk can supply them.
		r.files.Forget()
		r.wholeTree = ""
		_, _ = r.storeProject(ctx) // the next attempt shows whether it helped
	}
}

// Verify returns an error if a folder or file of a tree is gone from the store.
// It passes over what the tree shares with whole, a tree that was verified before, or "".
func (r *Repo) Verify(ctx context.Context, whole, tree string) error {
	known, knownErr := objects.ParseHash(whole)
	top, topErr := objects.ParseHash(tree)
	if err := errors.Join(knownErr, topErr); err != nil {
		return err
	}
	return r.objects.Verify(ctx, known, top)
}
