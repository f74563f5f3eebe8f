package runs

import (
	"path/filepath"
)

// LanesDir holds a folder for each lane.
func (r Run) LanesDir() string { return filepath.Join(r.Dir, "lanes") }

// AdditionsDir holds what the run's lanes have installed, until the run is archived.
func (r Run) AdditionsDir() string { return filepath.Join(r.Parent().Dir, "additions") }

// BoardDir holds the board of a swarm on one machine.
func (r Run) BoardDir() string { return filepath.Join(r.Dir, "board") }

// LaneWorktree names a task's worktree. It outlives the run's archive if it has unmerged work.
func LaneWorktree(run, task string) Worktree { return Worktree{Name: run + "-" + task} }

// HasLaneWorktree reports whether a task's worktree is there.
func (r Run) HasLaneWorktree(run, task string) bool {
	return exists(r.WorktreePath(LaneWorktree(run, task)))
}

// ScratchPath is a worktree that is used for one purpose, and keeps nothing.
// Lanes run at once, so each has its own.
func (r Run) ScratchPath(purpose string) string {
	if r.parentDir != "" {
		purpose += "-" + filepath.Base(r.Dir)
	}
	return r.WorktreePath(Worktree{Name: r.own(purpose)})
}
