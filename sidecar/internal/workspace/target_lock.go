package workspace

import (
	"path/filepath"

	"github.com/gofrs/flock"
)

// lockWorktrees is held to add or remove a worktree, and shared to fetch: both trip over
// a worktree that is half made. The file beside the private store has the project's other runs wait too.
func (t *Target) lockWorktrees(shared bool) (unlock func()) {
	file := flock.New(filepath.Join(filepath.Dir(t.options.Store), "worktrees.lock"))
	lock, unlock, lockFile := t.worktrees.Lock, t.worktrees.Unlock, file.Lock
	if shared {
		lock, unlock, lockFile = t.worktrees.RLock, t.worktrees.RUnlock, file.RLock
	}
	if lock(); t.options.Store != "" {
		_ = lockFile() // Without it, git says what it tripped over.
	}
	unlockHere := unlock
	return func() {
		_ = file.Close()
		unlockHere()
	}
}
