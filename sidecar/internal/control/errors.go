package control

import (
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// Refusals that a surface may handle in its own way.
var (
	ErrAgent = errors.New("only the user may do this, and this process was started by an agent; " +
		"an agent reaches the user with a gate, a question or tell_user")
	ErrNotSetUp = errors.New("this project has no team yet; `autodev run \"your goal\"` sets one up and starts it, and `autodev init` only sets it up")
	ErrNoGoal   = errors.New("the goal is empty; write it in .autodev/goal.md, or use `autodev run \"your goal\"`")
	ErrFinished = errors.New("the run has completed, so there is nothing to start; `autodev send TEXT` asks the team for more, and `autodev run GOAL` begins a new run")
	ErrNoSwarm  = errors.New("this run is not a swarm, so it has no lead and no lanes; `autodev run --swarm` starts one")
	ErrInPlace  = errors.New("this run began in your checkout, and cannot move to a worktree; " +
		"go on without --worktree, or begin afresh with `autodev new-run`")
	ErrDemo  = errors.New("this is the demo, whose agents are scripted; end it to start a run in your own project")
	ErrAdded = errors.New("a run that was added keeps its goal, its kind and its folder; `autodev drop ID` gives it up, and `autodev add GOAL` queues another")
)

// Refusals of what is no longer as the user saw it.
var (
	ErrEdited       = errors.New(".autodev/ changed after it was shown to you, so nothing was confirmed; run `autodev confirm` to see it again")
	ErrStalePreview = errors.New("the files have changed since you saw what would be restored, so nothing was restored; try again")
	ErrArchived     = errors.New("the run that you meant has been archived, so nothing was done; `autodev status` shows the current one")
	ErrOtherNeed    = errors.New("what you were shown is no longer open, so nothing was done; `autodev status` shows what is")
)

// KindOf names a failure for a client that handles some in its own way.
func KindOf(err error) protocol.ErrorKind {
	switch {
	case errors.Is(err, ErrAgent):
		return protocol.ErrorAgent
	case errors.Is(err, ErrNotSetUp):
		return protocol.ErrorNotSetUp
	case errors.Is(err, ErrNoGoal):
		return protocol.ErrorNoGoal
	case errors.Is(err, runs.ErrUnconfirmed), errors.Is(err, ErrNoSandbox):
		return protocol.ErrorUnconfirmed
	case errors.Is(err, ErrFinished):
		return protocol.ErrorFinished
	case errors.Is(err, ErrEdited), errors.Is(err, ErrStalePreview), errors.Is(err, ErrArchived), errors.Is(err, ErrOtherNeed):
		return protocol.ErrorEdited
	}
	return protocol.ErrorOther
}

// Explain has the commands that an error suggests mean this run.
func (r *Run) Explain(err error) error {
	if err != nil {
		if text := words.OnRun(err.Error(), r.AddedID()); text != err.Error() {
			return fmt.Errorf("%s%.0w", text, err) // It wraps err, and prints none of it.
		}
	}
	return err
}
