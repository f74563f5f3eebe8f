package control

import (
	"context"
	"time"

	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

// ensureSupervisor gives a live daemon a supervisor again, if its own was killed.
func (r *Run) ensureSupervisor(ctx context.Context) {
	if state, err := ledger.Read(r.Run); err == nil && Alive(state) && ledger.ReadSupervisor(r.Run).PID == 0 {
		_, _ = r.launch(ctx) // The run goes on either way.
	}
}

// dismissSupervisor waits for the supervisor of a stopped run to exit, and ends
// one that is about to suspend the machine. The caller must not hold the run's lock.
func (r *Run) dismissSupervisor(ctx context.Context) (suspendCancelled bool) {
	for deadline := time.Now().Add(busyPatience); time.Now().Before(deadline); {
		supervisor := ledger.ReadSupervisor(r.Run)
		if !supervisor.Watching() {
			proc.EndAlone(supervisor.Process) // A watcher that it launched goes on.
			return supervisor.PID != 0
		}
		if state, err := ledger.Read(r.Run); err == nil && Alive(state) || alarm.Sleep(ctx, lockInterval/5) != nil {
			break
		}
	}
	return false
}
