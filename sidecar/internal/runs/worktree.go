package runs

import (
	"errors"
	"fmt"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

// Worktree records the git worktree that a run works in, in place of Root.
type Worktree struct {
	// Name is its folder among the project's worktrees, and the end of its branch's name.
	Name string `json:"name"`
	// Prefix is the project's folder within the repository, slash-separated.
	Prefix string `json:"prefix"`
	// Seed is the commit that it began at: the user's files as they were then.
	Seed string `json:"seed"`
	// Ready is false until every file is in place.
	Ready bool `json:"ready"`
	// Merged is the last post whose work the user has merged.
	Merged int64 `json:"merged,omitzero"`
	// Landed is a commit whose work has been merged through a pull request, which has other commits.
	Landed string `json:"landed,omitzero"`
	// Retired means that it is removed for good, as the run has completed and is merged.
	Retired bool `json:"retired,omitzero"`
}

// Branch is the branch that the worktree was made on.
func (w Worktree) Branch() string { return "autodev/" + w.Name }

// Checkout is the project's folder in the checkout that the run works in: its
// worktree if it has one, else Root. Agents, checks and git all work there.
// .autodev/ is read from Root either way.
func (r Run) Checkout() (string, error) {
	switch w, err := r.Worktree(); {
	case err != nil:
		return "", err
	case w == nil:
		return r.Project.Root, nil
	case r.HasFiles(*w):
		return filepath.Join(r.WorktreePath(*w), filepath.FromSlash(w.Prefix)), nil
	case w.Retired:
		return "", errRetired
	default:
		return "", fmt.Errorf("the run's worktree %s is missing; `autodev start` makes it again from the branch %s, and `autodev new-run` gives it up",
			r.WorktreePath(*w), w.Branch())
	}
}

var errRetired = errors.New("the run's work is merged and its worktree removed, so it can only be read; `autodev add GOAL` queues more")

// CheckNotRetired refuses a run whose worktree has been removed for good.
func (r Run) CheckNotRetired() error {
	if w, _ := r.Worktree(); w != nil && w.Retired && !r.HasFiles(*w) { // Checkout reports a damaged record.
		return errRetired
	}
	return nil
}

// IsRetired is true of a run that CheckNotRetired refuses.
func (r Run) IsRetired() bool { return r.CheckNotRetired() != nil }

// Worktree is nil for a run that works in Root.
func (r Run) Worktree() (*Worktree, error) { return loadIfThere[*Worktree](r.worktreeRecordPath()) }

// SetWorktree records the run's worktree. The caller holds the run's lock.
func (r Run) SetWorktree(w Worktree) error {
	if err := r.Project.MakeWorktreesDir(); err != nil {
		return err
	}
	return journal.Store(r.worktreeRecordPath(), w)
}

// HasFiles reports whether w was made in full, and is still there.
func (r Run) HasFiles(w Worktree) bool {
	return w.Ready && disk.Exists(filepath.Join(r.WorktreePath(w), ".git"))
}

// WorktreePath is the top folder of w. Agents and git report real paths, so this is one too.
func (r Run) WorktreePath(w Worktree) string {
	p := r.Project
	if dir, err := filepath.EvalSymlinks(p.Dir); err == nil {
		p.Dir = dir
	}
	return filepath.Join(p.WorktreesDir(), w.Name)
}

func (r Run) worktreeRecordPath() string { return filepath.Join(r.Dir, "checkout.json") }
