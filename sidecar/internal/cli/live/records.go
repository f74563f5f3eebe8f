package live

import (
	"cmp"
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo"
)

// daemonGone looks at the process, not the status: a daemon that has stored a
// stop reads the inbox once more, and may go on.
func daemonGone(run *control.Run) (bool, error) {
	state, err := ledger.Read(run.Project)
	if err != nil {
		return false, err
	}
	return !proc.Alive(state.Daemon), nil
}

// AwaitExit returns once the daemon of a run that has stopped is gone.
func AwaitExit(run *control.Run) error {
	for {
		if gone, err := daemonGone(run); gone || err != nil {
			return err
		}
		time.Sleep(frameTime)
	}
}

// changes lists the files that differ between the run's start and its last known state.
func changes(ctx context.Context, run *control.Run) ([]protocol.Change, error) {
	state, err := ledger.Read(run.Project)
	if err != nil || !state.Started() {
		return nil, err
	}
	checkout, err := repo.Open(ctx, run.Project.Root, repo.Options{Store: run.Project.ObjectsDir()})
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	return checkout.Changes(ctx, state.Begin.Base, cmp.Or(state.Work.Left, state.Work.Credited))
}
