package workspace

import (
	"path/filepath"
	"sync"

	"github.com/gofrs/flock"
)

// lockWorktrees is held to add or remove a worktree, and shared to fetch: both trip over a worktree that is half made.
func (t *Target) lockWorktrees(shared bool) (unlock func()) {
	var here sync.Locker = &t.worktrees
	if shared {
		here = t.worktrees.RLocker()
	}
	here.Lock()
	unlockOthers := lockOtherRuns(t.options.Store, shared)
	return func() {
		unlockOthers()
		here.Unlock()
	}
}

// lockOtherRuns is the part of lockWorktrees that other processes see: a file beside the project's private store.
func lockOtherRuns(store string, shared bool) (unlock func()) {
	file := flock.New(filepath.Join(filepath.Dir(store), "worktrees.lock"))
	lock := file.Lock
	if shared {
		lock = file.RLock
	}
	if store != "" {
		_ = lock() // Without it, git says what it tripped over.
	}
	return func() { _ = file.Close() }
}
