package project

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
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
}

// Branch is the branch that the worktree was made on.
func (w Worktree) Branch() string { return "autodev/" + w.Name }

// Checkout is the project's folder in the checkout that the run works in: its
// worktree if it has one, else Root. Agents, checks and git all work there.
// .autodev/ is read from Root either way.
func (p Project) Checkout() (string, error) {
	w, err := p.Worktree()
	if err != nil {
		return "", err
	}
	if w == nil {
		return p.Root, nil
	}
	if !p.HasFiles(*w) {
		return "", fmt.Errorf("the run's worktree %s is missing; `autodev start` makes it again from the branch %s, and `autodev new-run` gives it up",
			p.WorktreePath(*w), w.Branch())
	}
	return filepath.Join(p.WorktreePath(*w), filepath.FromSlash(w.Prefix)), nil
}

// Worktree is nil for a run that works in Root.
func (p Project) Worktree() (*Worktree, error) {
	w, err := load[*Worktree](p.worktreeRecordPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return w, err
}

// SetWorktree records the run's worktree. The caller holds the run's lock.
func (p Project) SetWorktree(w Worktree) error { return store(p.worktreeRecordPath(), w) }

// HasFiles reports whether w was made in full, and is still there.
func (p Project) HasFiles(w Worktree) bool {
	return w.Ready && exists(filepath.Join(p.WorktreePath(w), ".git"))
}

// WorktreePath is the top folder of w. Agents and git report real paths, so this is one too.
func (p Project) WorktreePath(w Worktree) string {
	dir, err := filepath.EvalSymlinks(p.Dir)
	if err != nil {
		dir = p.Dir
	}
	return filepath.Join(dir, worktreesDir, w.Name)
}

const worktreesDir = "worktrees"

func (p Project) worktreeRecordPath() string { return filepath.Join(p.Dir, "worktree.json") }
