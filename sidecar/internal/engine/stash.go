package engine

import (
	"context"
	"errors"
	"slices"
)

var errSharedStash = errors.New("not run: the user and every other worktree share this stash, so a pop could take their work. " +
	"Commit instead; or keep `git diff` in a file, and use `git apply -R` and `git apply`")

// sharesStash is true in a linked worktree. No sandbox can keep that from the stash, and still let it commit.
func (e *engine) sharesStash() bool { return len(e.repo.GitDirs()) > 1 }

// guardStash keeps each entry that leaves a shared stash before done is called.
// It puts none back, as the user may be the one who popped it.
func (e *engine) guardStash(ctx context.Context) (done func()) {
	ctx = context.WithoutCancel(ctx)
	var before []string
	if e.sharesStash() {
		before = e.repo.Stashes(ctx)
	}
	return func() {
		if len(before) == 0 {
			return
		}
		after := e.repo.Stashes(ctx)
		for _, commit := range slices.DeleteFunc(before, func(commit string) bool { return slices.Contains(after, commit) }) {
			files, err := e.repo.Committed(commit)
			if err == nil {
				err = e.repo.Pin(ctx, e.savedName(files)+"-stash-"+commit[:7], files)
			}
			if err != nil {
				e.Warn("Cannot keep the stash entry %s: %v", commit, err)
			}
			e.Warn("An entry left the stash while the team worked. If that was not you, `git stash store %s` puts it back.", commit)
		}
	}
}
