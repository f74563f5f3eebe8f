package control

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rules"
)

// stopPatience is how long a daemon gets to stop by itself.
const stopPatience = 20 * time.Second

// Stop ends the turn now, and returns once the daemon and all that agents left
// behind are gone. A run that had already stopped keeps its status.
func (r *Run) Stop(ctx context.Context) (result protocol.StopResult, err error) {
	result = protocol.StopResult{Ended: []protocol.LeftBehind{}}
	if err := r.Authorize(); err != nil {
		return result, err
	}
	if _, err := os.Stat(r.Dir); errors.Is(err, fs.ErrNotExist) {
		return result, nil
	}
	if result.Stopped, err = r.leave(ctx, false); err != nil {
		return result, err
	}
	// A damaged run is stopped all the same, and opening it reports the damage.
	if state, err := ledger.Read(r.Run); err == nil && state.Status.Active() {
		result.Stopped = true
	}
	suspending := !ledger.ReadSupervisor(r.Run).SuspendAt.IsZero()
	defer func() { result.SuspendCancelled = r.dismissSupervisor(ctx) || suspending }()
	if _, err := r.Inbox().Put(protocol.Request{Kind: protocol.RequestStop}); err != nil {
		return result, fmt.Errorf("store the stop: %w", err)
	}
	l, err := r.takeOver(ctx)
	if errors.Is(err, ledger.ErrLocked) || ctx.Err() != nil && l == nil {
		return result, err
	}
	if err == nil {
		defer l.Close()
		if err = l.HaltDead(rules.Stopped()); err == nil { // A daemon that died could not.
			err = r.dropHalts()
		}
		err = errors.Join(err, r.stopEverywhere(ctx, l.State.Begin.Run))
		// A hold keeps the browser open through the run's stop, but not through a second one.
		pending, _, _ := r.Inbox().List()
		if _, held := l.State.BrowserHold(pending); !held || !result.Stopped {
			ledger.CloseBrowser(r.Run)
		}
	}
	ended, endErr := r.endLeftBehind()
	result.Ended = ended
	return result, errors.Join(err, endErr)
}

// takeOver opens the ledger once the daemon has let go of it, and ends a daemon that will not.
func (r *Run) takeOver(ctx context.Context) (*ledger.Ledger, error) {
	deadline := time.Now().Add(stopPatience)
	for {
		l, err := ledger.Open(r.Run)
		if !errors.Is(err, ledger.ErrLocked) || time.Since(deadline) > busyPatience {
			return l, err
		}
		if time.Now().After(deadline) {
			if state, err := ledger.Read(r.Run); err == nil {
				proc.EndTree(state.Daemon)
			}
		}
		if err := alarm.Sleep(ctx, lockInterval); err != nil {
			return nil, err
		}
	}
}

// dropHalts removes the requests that a stop has settled. A start that came
// after the last stop stands.
func (r *Run) dropHalts() error {
	pending, _, err := r.Inbox().List()
	settled := 0
	for i, request := range pending {
		if request.Kind == protocol.RequestStop {
			settled = i + 1
		}
	}
	for _, request := range pending[:settled] {
		if rules.Halts(request) {
			err = errors.Join(err, r.Inbox().Remove(request.ID))
		}
	}
	return err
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

// DaemonGone looks at the process, not the status: a daemon that has stored a
// stop reads the inbox once more, and may go on. One that died is not gone
// while its supervisor may start another.
func (r *Run) DaemonGone() (bool, error) {
	if ledger.ReadSupervisor(r.Run).Watching() {
		return false, nil
	}
	state, err := ledger.Read(r.Run)
	return err == nil && !proc.Alive(state.Daemon), err
}

// SupervisorExit is closed when the run's supervisor exits. It is nil if there is none to wait for.
func (r *Run) SupervisorExit(ctx context.Context) <-chan struct{} {
	supervisor := ledger.ReadSupervisor(r.Run)
	if !supervisor.Watching() {
		return nil
	}
	exited := make(chan struct{})
	go func() {
		if proc.Await(ctx, supervisor.Process) == nil {
			close(exited)
		}
	}()
	return exited
}

// AwaitExit returns once the daemon of a run that has stopped is gone.
func (r *Run) AwaitExit(ctx context.Context) error {
	for {
		if gone, err := r.DaemonGone(); gone || err != nil {
			return err
		}
		if err := alarm.Sleep(ctx, lockInterval); err != nil {
			return err
		}
	}
}
