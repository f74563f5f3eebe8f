package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
)

// Make gives p's run the worktree that it has recorded, if that is not there:
// for the first time, after a kill, or after the user deleted it. The caller
// holds the run's lock.
//
// Nothing works in a worktree until its record says Ready, so whatever an
// interrupted Make left can be thrown away.
func Make(ctx context.Context, p project.Project, config protocol.Config) error {
	w, err := p.Worktree()
	if err != nil || w == nil || p.HasFiles(*w) {
		return err
	}
	user, err := topOf(ctx, p.Root)
	if err != nil {
		return err
	}
	path := p.WorktreePath(*w)
	switch {
	case w.Ready:
		err = checkRemakable(ctx, user, *w, path)
	case w.Seed == "":
		if w.Prefix, err = (git{dir: p.Root}).run(ctx, "rev-parse", "--show-prefix"); err == nil {
			w.Seed, err = seed(ctx, user, p, RepoOptions(p, config))
		}
	}
	if err != nil {
		return err
	}
	w.Ready = false
	if err := p.SetWorktree(*w); err != nil {
		return err
	}
	if err := checkOut(ctx, user, path, w.Branch(), w.Seed, w.Prefix); err != nil {
		return fmt.Errorf("make the run's worktree: %w", err)
	}
	w.Ready = true
	return p.SetWorktree(*w)
}

func checkRemakable(ctx context.Context, user git, w project.Worktree, path string) error {
	if user.resolve(ctx, branchRef(w)) == "" {
		return fmt.Errorf("the run's worktree and its branch %s are both gone, so it cannot go on; `autodev new-run` begins afresh", w.Branch())
	}
	if entries, _ := os.ReadDir(path); len(entries) > 0 {
		return fmt.Errorf("%s is no longer a git worktree, but holds files; move it away, and `autodev start` makes it again from the branch %s", path, w.Branch())
	}
	return nil
}

// checkOut replaces whatever is at path with a worktree of the branch, which
// begins at start if it is new. With no branch, HEAD is detached at start.
func checkOut(ctx context.Context, user git, path, branch, start, prefix string) error {
	if err := discard(ctx, user, path); err != nil {
		return err
	}
	if branch != "" && user.resolve(ctx, heads+branch) == "" {
		// No one else knows the name yet, so a lock on it is from a Make that was killed.
		lock, err := user.ownPath(ctx, heads+branch+".lock")
		if err != nil {
			return err
		}
		_ = os.Remove(lock) // if it stays, git names it
		if err := user.do(ctx, "branch", "--no-track", "--", branch, start); err != nil {
			return err
		}
	}
	// Without --force, git refuses a branch that the user has checked out.
	if err := user.do(ctx, "worktree", "add", "--quiet", "--", path, cmp.Or(branch, start)); err != nil {
		return err
	}
	return os.MkdirAll(filepath.Join(path, filepath.FromSlash(prefix)), 0o755)
}

func discard(ctx context.Context, user git, path string) error {
	err := os.RemoveAll(path)
	forget(ctx, user, path)
	return err
}

// forget drops git's entry for a worktree whose folder is gone, if it has one.
// `git worktree prune` would drop the user's own too.
func forget(ctx context.Context, user git, path string) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		_ = user.do(ctx, "worktree", "remove", "--force", "--force", path)
	}
}

const heads = "refs/heads/"

func branchRef(w project.Worktree) string { return heads + w.Branch() }
