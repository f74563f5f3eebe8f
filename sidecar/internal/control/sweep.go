package control

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// sweepGrace is how long a live run is given to pin a snapshot that it has taken.
const sweepGrace = time.Hour

// sweep frees what the private store holds for no checkpoint, and not for the current run.
func (r *Run) sweep(ctx context.Context, root *repo.Repo) error {
	since := time.Now().Add(-sweepGrace)
	if lock, err := ledger.Lock(r.Run); err == nil {
		defer lock.Close()
		since = time.Now()
	} else if !errors.Is(err, ledger.ErrLocked) {
		return err
	}
	states, err := statesWithLanes(r.Run)
	if err != nil {
		return err
	}
	var inUse []protocol.Snapshot
	for _, state := range states {
		inUse = append(inUse, state.Begin.Base, state.Work.Credited, state.Work.Kept, state.Work.Left)
	}
	return root.Sweep(ctx, inUse, since)
}

// archivedRuns maps the id of each archived run, and of each of its lanes, to the run's.
func (r *Run) archivedRuns() map[string]string {
	ids := map[string]string{}
	for _, run := range runs.Archived(r.Project) {
		ids[run.Name()] = run.Name()
		states, _ := statesWithLanes(run) // The lanes of a damaged archive keep their checkpoints.
		for _, state := range states {
			ids[state.Begin.Run] = run.Name()
		}
	}
	return ids
}

func statesWithLanes(run runs.Run) (states []*rules.State, err error) {
	for _, each := range append([]runs.Run{run}, run.Lanes()...) {
		state, err := ledger.Read(each)
		if err != nil {
			return states, err
		}
		states = append(states, state)
	}
	return states, nil
}
