package runs

import (
	"errors"
	"io/fs"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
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
	return disk.Exists(r.WorktreePath(LaneWorktree(run, task)))
}

// ScratchPath is a worktree that is used for one purpose, and keeps nothing.
// Lanes run at once, so each has its own.
func (r Run) ScratchPath(purpose string) string {
	if r.parentDir != "" {
		purpose += "-" + filepath.Base(r.Dir)
	}
	return r.WorktreePath(Worktree{Name: r.own(purpose)})
}

// Sharing records that a run's swarm is on a board that other machines reach.
type Sharing struct {
	// Clone is the folder that a worker's owner allowed. It is empty on the machine where the run began.
	Clone string `json:"clone,omitzero"`
	// Work holds the commits that the remote's refs had as they were deleted, to put them back if the run starts again.
	Work map[string]string `json:"work,omitzero"`
	// Withdrawn is set once etcd and the remote have nothing of the run.
	Withdrawn bool `json:"withdrawn,omitzero"`
}

// Share stores the record for a run.
func (r Run) Share(run string, sharing Sharing) error {
	return storeInNewFolder(r.sharingPath(run), sharing)
}

// Sharing reports false for a run that has never left this machine.
func (r Run) Sharing(run string) (Sharing, bool) {
	sharing, err := journal.Load[Sharing](r.sharingPath(run))
	return sharing, err == nil
}

func (r Run) sharingPath(run string) string {
	return filepath.Join(r.BoardDir(), run+".shared.json")
}

// Targets holds the branch that a swarm's tasks land on, for each of the config's repos that it has used.
type Targets map[string]string

// Targets is empty until a task has named another repository.
func (r Run) Targets() (Targets, error) {
	targets, err := journal.Load[Targets](r.targetsPath())
	if errors.Is(err, fs.ErrNotExist) {
		return Targets{}, nil
	}
	return targets, err
}

// SetTargets is for the holder of the run's lock.
func (r Run) SetTargets(targets Targets) error { return storeInNewFolder(r.targetsPath(), targets) }

func (r Run) targetsPath() string { return filepath.Join(r.BoardDir(), "targets.json") }
