package daemon

import (
	"context"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// Detached hosts work in a process that outlives its launcher, whom it greets once: when work says, or as it ends.
func Detached(run runs.Run, launcher io.Writer, work func(greet func()) error) error {
	debug.SetGCPercent(garbagePercent)
	logTo(run.DaemonLogPath())
	greeter := newGreeter(launcher)
	greet := func() { greeter.greet(protocol.Greeting{PID: os.Getpid()}) }
	defer greet()
	err := work(greet)
	if err != nil {
		greeter.greet(protocol.Greeting{Error: err.Error()})
	}
	return err
}

// AfterQueue suspends the machine, if run's terms say so, now that it was the last of a queue to end.
func AfterQueue(ctx context.Context, run runs.Run, launcher io.Writer) error {
	return Detached(run, launcher, func(greet func()) error {
		greet()
		lock, err := journal.Lock(run.SupervisorLockPath()) // Its own supervisor may still be exiting.
		if err != nil {
			return err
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
