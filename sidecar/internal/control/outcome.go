package control

import (
	"cmp"
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/workspace"
)

// DaemonGone looks at the process, not the status: a daemon that has stored a
// stop reads the inbox once more, and may go on. One that died is not gone
// while its supervisor may start another.
func (r *Run) DaemonGone() (bool, error) {
	watched := ledger.ReadSupervisor(r.Run).Watching()
	state, err := ledger.Read(r.Run)
	if err != nil {
		return false, err
	}
	return !watched && !proc.Alive(state.Daemon), nil
}

// AwaitExit returns once the daemon of a run that has stopped is gone.
func (r *Run) AwaitExit(ctx context.Context) error {
	for {
		if gone, err := r.DaemonGone(); gone || err != nil {
			return err
		}
		if err := sleep(ctx, lockInterval); err != nil {
			return err
		}
	}
}

// Changed lists the files that differ between the run's start and its last known state.
func (r *Run) Changed(ctx context.Context) ([]protocol.Change, error) {
	state, err := ledger.Read(r.Run)
	if err != nil || !state.Started() {
		return nil, err
	}
	// No setting bears on reading snapshots.
	checkout, err := workspace.OpenCheckout(ctx, r.Run, protocol.Config{})
	if err != nil {
		return nil, err
	}
	defer checkout.Close()
	return checkout.Changes(ctx, state.Begin.Base, cmp.Or(state.Work.Left, state.Work.Credited))
}
