package control

import (
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
)

// sweepGrace is how long a live run is given to pin a snapshot that it has taken.
const sweepGrace = time.Hour

// sweep frees what the private store holds for no checkpoint, and not for the current run.
func (r *Run) sweep(ctx context.Context, root *repo.Repo) error {
	since := time.Now().Add(-sweepGrace)
	if lock, err := ledger.Lock(r.Project); err == nil {
		defer lock.Close()
		since = time.Now()
	} else if !errors.Is(err, ledger.ErrLocked) {
		return err
	}
	states, err := statesWithLanes(r.Project)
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
	runs := map[string]string{}
	for _, run := range r.Project.Archives() {
		runs[run] = run
		// The lanes of a damaged archive keep their checkpoints.
		states, _ := statesWithLanes(project.Project{Root: r.Project.Root, Dir: r.Project.ArchiveDir(run)})
		for _, state := range states {
			runs[state.Begin.Run] = run
		}
	}
	return runs
}

func statesWithLanes(p project.Project) (states []*rules.State, err error) {
	folders := []project.Project{p}
	for _, task := range p.Lanes() {
		folders = append(folders, p.Lane(task))
	}
	for _, folder := range folders {
		state, err := ledger.Read(folder)
		if err != nil {
			return states, err
		}
		states = append(states, state)
	}
	return states, nil
}
