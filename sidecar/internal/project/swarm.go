package project

import (
	"cmp"
	"os"
	"path/filepath"
)

// Lane is the project as one lane of its swarm sees it. The lane's folder has a
// run's layout; the memory and the confirmed team stay the swarm's.
func (p Project) Lane(task string) Project {
	return Project{Root: p.Root, Dir: filepath.Join(p.LanesDir(), task), swarmDir: p.Dir}
}

// Lanes lists the tasks that have a folder on this machine.
func (p Project) Lanes() (tasks []string) {
	entries, _ := os.ReadDir(p.LanesDir()) // there may be none
	for _, entry := range entries {
		tasks = append(tasks, entry.Name())
	}
	return tasks
}

// LanesDir holds a folder for each lane.
func (p Project) LanesDir() string { return filepath.Join(p.Dir, "lanes") }

// AdditionsDir holds what the run's lanes have installed, until the run is archived.
func (p Project) AdditionsDir() string { return filepath.Join(p.sharedDir(), "additions") }

// BoardDir holds the board of a swarm on one machine.
func (p Project) BoardDir() string { return filepath.Join(p.Dir, "board") }

// LaneWorktree names a task's worktree. It outlives the run's archive if it has unmerged work.
func LaneWorktree(run, task string) Worktree { return Worktree{Name: run + "-" + task} }

// HasLaneWorktree reports whether a task's worktree is there.
func (p Project) HasLaneWorktree(run, task string) bool {
	return exists(p.WorktreePath(LaneWorktree(run, task)))
}

// ScratchPath is a worktree that the merge queue uses for one purpose, and keeps nothing in.
func (p Project) ScratchPath(purpose string) string { return p.WorktreePath(Worktree{Name: purpose}) }

// BuilderRole is a lane's role in a team that has no writer for its provider.
func BuilderRole() string { return builderRole }

// sharedDir holds what a swarm's lanes share with it.
func (p Project) sharedDir() string { return cmp.Or(p.swarmDir, p.Dir) }
