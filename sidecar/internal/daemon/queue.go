package daemon

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// Detached hosts work in a process that outlives its launcher, whom it greets once: when work says, or as it ends.
func Detached(run runs.Run, launcher io.Writer, work func(greet func()) error) error {
	debug.SetGCPercent(garbagePercent)
	greeter := detach(run, launcher)
	greet := func() { greeter.greet(protocol.Greeting{PID: os.Getpid()}) }
	defer greet()
	err := work(greet)
	if err != nil {
		greeter.greet(protocol.Greeting{Error: err.Error()})
	}
	return err
}

// WakeForPhone calls wake whenever something is left for the phone, until stop, which waits for it. It is for
// a supervisor, since a watcher that the daemon launched would be taken for an agent, as all its descendants are.
func WakeForPhone(ctx context.Context, run runs.Run, wake func(context.Context) error) (stop func()) {
	watching, cancel := context.WithCancel(ctx)
	changed, err := journal.Watch(watching, runs.CallsPath(run.Project))
	if err != nil {
		slog.Warn("the phone will be told nothing until the run stops", "error", err)
	}
	var waking sync.WaitGroup
	waking.Go(func() {
		for alarm.Await(watching, changed) == nil {
			if err := wake(ctx); err != nil {
				slog.Warn("cannot launch the watcher", "error", err)
			}
		}
	})
	return func() {
		cancel()
		waking.Wait()
	}
}

// AfterQueue suspends the machine, if run's terms say so, now that it was the last of a queue to end.
func AfterQueue(ctx context.Context, run runs.Run, launcher io.Writer) error {
	return Detached(run, launcher, func(greet func()) error {
		greet()
		// Its own supervisor may still be exiting. One that stays has started the run again.
		waiting, cancel := context.WithTimeout(ctx, exitPatience)
		defer cancel()
		lock := flock.New(run.SupervisorLockPath())
		if _, err := lock.TryLockContext(waiting, exitPatience/100); err != nil {
			return fmt.Errorf("the machine stays awake, as the run has a supervisor: %w", err)
		}
		defer lock.Close()
		asked, err := readStartRequests(run)
		if err != nil {
			return err
		}
		return (&supervisor{run: run, unread: asked.all}).suspendIfAsked(ctx)
	})
}

// queueIsBusy reports whether a project's queue has work that goes on without the user.
// The record of one whose watcher died may be old, so it counts only if trustRecord.
func queueIsBusy(p project.Project, trustRecord bool) bool {
	queue, _ := runs.ReadQueue(p) // `autodev runs` reports its damage.
	return queue.Busy && (trustRecord || ledger.ReadWatcher(p).PID != 0) ||
		slices.ContainsFunc(queue.Runs, func(id string) bool { return isActive(runs.AddedAs(p, id)) })
}
