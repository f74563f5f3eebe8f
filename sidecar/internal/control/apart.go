package control

import (
	"errors"
	"os"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/words"
)

// ErrAdded refuses what only the project's current run can do.
var ErrAdded = errors.New("a run that was added keeps its goal, its kind and its folder; `autodev drop ID` gives it up, and `autodev add GOAL` queues another")

// isAgent reports whether an agent of any of the project's runs started this process.
func (r *Run) isAgent() bool {
	if dir := os.Getenv(protocol.EnvRunDir); os.Getenv(protocol.EnvParticipant) != "" || dir != "" && sandbox.Holds(r.Project.Dir, dir) {
		return true
	}
	// An agent can clear its variables, but is still its daemon's descendant.
	return slices.ContainsFunc(runs.Present(r.Project), func(other runs.Run) bool {
		if other.Dir == r.Dir || !ledger.ReadSupervisor(other).Watching() { // Authorize reads this one's own state.
			return false
		}
		state, err := ledger.Read(other)
		return err == nil && Alive(state) && proc.HasAncestor(state.Daemon)
	})
}

// nameRun has all that the view of an added run suggests mean that run.
func (r *Run) nameRun(view *protocol.RunView) {
	id := r.AddedID()
	view.AddedID, view.Reason, view.Next = id, words.OnRun(view.Reason, id), words.OnRun(view.Next, id)
	if view.Worktree != nil {
		view.Worktree.Merge = words.OnRun(view.Worktree.Merge, id)
	}
	for i := range view.NeedsYou {
		view.NeedsYou[i].AddedID = id
	}
	if view.Merged = r.CheckNotRetired() != nil; view.Merged {
		view.Worktree, view.Reason = nil, "Its work is merged, and its worktree removed."
	}
}

// Explain has the commands that an error suggests mean this run.
func (r *Run) Explain(err error) error {
	if err != nil {
		if text := words.OnRun(err.Error(), r.AddedID()); text != err.Error() {
			return reworded{err, text}
		}
	}
	return err
}

type reworded struct {
	error
	text string
}

func (e reworded) Error() string { return e.text }
func (e reworded) Unwrap() error { return e.error }
