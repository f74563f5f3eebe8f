// Package workspace makes the git worktrees that runs, lanes and checks work in,
// sets them up, and throws them away. The git program does the work, with hooks
// off. Only Merge and a Target touch the user's files, index or HEAD, and
// nothing here removes work that is not merged. It knows no thread, plan or remote.
//
// There are four kinds: a run's worktree (run*.go), a lane (lane.go), a merge's worktree
// (scratch.go) and a scratch copy (scratch_*.go). The other files follow a workspace's life:
//
//	ready*   giving it the submodules, dependencies and settings that git does not carry
//	work*    telling what agents did in it from what was put there, and committing that
//	land*    merging that into the target, or into the user's branch
//	hook*    finding the pre-commit hook, and staging work for it
//	remove*  throwing it away, unless something would be lost
package workspace

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitcli"
)

// Workspace is a worktree of the user's repository: a run's, a Lane or a Scratch.
type Workspace struct {
	// Path is its top, and Dir the project's folder in it. Path and the file
	// Path+".json" are the workspace's alone.
	Path, Dir string
	// Branch is "" for a Scratch.
	Branch string

	target *Target
	git    gitcli.Git
}

func (t *Target) workspace(path, branch string) Workspace {
	return Workspace{
		Path: path, Dir: filepath.Join(path, filepath.FromSlash(t.prefix)), Branch: branch,
		target: t, git: gitcli.Git{Dir: path, Env: t.identity(), Direct: t.git.Direct},
	}
}

// record is what is known of a workspace that git does not know.
type record struct {
	// Unfinished is true until the set-up has passed. Nothing works in a workspace before that.
	Unfinished bool `json:"unfinished,omitzero"`
	// Running is true while the set-up's command runs, and so after a kill in the middle of it.
	Running bool `json:"running,omitzero"`
	// From is the top of the checkout that the copies came from.
	From  string     `json:"from,omitzero"`
	Local localFiles `json:"local"`
	// Additions are the commits whose dependencies it has been given.
	Additions []string `json:"additions,omitzero"`
	// Checkpoint is what a lane was rebuilt from, if anything.
	Checkpoint string `json:"checkpoint,omitempty"`
	// Withheld is that of a Copy.
	Withheld bool `json:"withheld,omitzero"`
}

func recordPath(path string) string { return path + ".json" }

// readRecord gives an empty record, with no Local, for a workspace that has none.
func readRecord(path string) (r record, err error) {
	err = readJSON(recordPath(path), &r)
	return r, err
}

// readJSON leaves value alone if there is no file.
func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return disk.UnlessAbsent(err)
	}
	if err := json.Unmarshal(data, value); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func (w Workspace) store(r record) error { return journal.WriteJSON(recordPath(w.Path), r) }

// checkEmpty guards what is left of a worktree that has lost its .git file.
func (w Workspace) checkEmpty() error {
	if !disk.IsEmptyFolder(w.Path) {
		return fmt.Errorf("%s is no longer a git worktree, but holds files; move it away, and the next start makes it again from the branch %s", w.Path, w.Branch)
	}
	return nil
}

// checkOut replaces whatever is at Path with a worktree of the branch, which
// begins at start if it is new. With no branch, HEAD is detached at start.
func (w Workspace) checkOut(ctx context.Context, start string) error {
	if err := w.checkReplaceable(ctx); err != nil {
		return err
	}
	if err := errors.Join(w.discard(ctx), journal.MkdirAll(filepath.Dir(w.Path))); err != nil {
		return err
	}
	if err := w.addWorktree(ctx, start); err != nil {
		return fmt.Errorf("make the worktree %s: %w", w.Path, err)
	}
	return errors.Join(os.MkdirAll(w.Dir, 0o755), w.store(record{Unfinished: true}))
}

func (w Workspace) addWorktree(ctx context.Context, start string) error {
	user := w.target.git
	if w.Branch != "" && user.Commit(ctx, gitcli.Heads+w.Branch) == "" {
		// No one else knows the name yet, so a lock on it is from a try that was killed.
		lock, err := user.Path(ctx, gitcli.Heads+w.Branch+".lock")
		if err != nil {
			return err
		}
		_ = os.Remove(lock) // if it stays, git names it
		if err := user.Do(ctx, "branch", "--no-track", "--", w.Branch, start); err != nil {
			return err
		}
	}
	unlock := w.target.lockWorktrees(false)
	// Without --force, git refuses a branch that the user has checked out.
	err := user.Do(ctx, "worktree", "add", "--quiet", "--no-checkout", "--", w.Path, cmp.Or(w.Branch, start))
	unlock()
	if err != nil {
		return err
	}
	// Writing the files takes longest, and needs no lock.
	if err := w.git.With("GIT_WORK_TREE="+w.Path).Do(ctx, "read-tree", "--reset", "-u", "HEAD"); err != nil {
		return errors.Join(err, w.discard(context.WithoutCancel(ctx)))
	}
	return nil
}

func (w Workspace) discard(ctx context.Context) error {
	defer w.target.lockWorktrees(false)()
	return discard(ctx, w.target.git, w.Path)
}

// discard removes the record first, so that what a kill leaves is not taken for work.
func discard(ctx context.Context, user gitcli.Git, path string) error {
	if err := errors.Join(os.RemoveAll(recordPath(path)), journal.RemoveAll(path)); err != nil {
		return err
	}
	// `git worktree prune` would drop the user's own entries too. What stays is named by the next `git worktree add`.
	if entry, _ := user.WorktreeEntry(ctx, path); entry != "" {
		_ = os.RemoveAll(entry)
		_ = os.Remove(filepath.Dir(entry)) // if that was the last
	}
	return nil
}
