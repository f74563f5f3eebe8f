package follow

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
)

// updateSpacing gathers a flood of writes into fewer updates.
const updateSpacing = 4 * time.Millisecond

// restoreInterval spaces the looks at a restore under way, whose death would raise no event.
const restoreInterval = 500 * time.Millisecond

// Changes signals whenever anything that Status shows may have changed: the
// run's files, .autodev/, the accounts and their readings, or the life of its processes.
type Changes struct {
	logs  Logs
	files <-chan struct{}
	// thread signals for a thread that another machine writes.
	thread <-chan struct{}
	exited alarm.Wakeup
	// awaited holds the processes whose exit will be signalled.
	awaited []protocol.Process
	// board signals for the swarm of boardRun.
	board       <-chan struct{}
	boardRun    string
	boardShared bool
	dropBoard   context.CancelFunc
}

// Watch starts watching, until ctx ends. It leaves nothing behind for a
// project that has never had a run.
func (l Logs) Watch(ctx context.Context) (*Changes, error) {
	// Otherwise the nearest folder to watch would be the user's whole home.
	if err := journal.MkdirAll(l.Project.Home()); err != nil {
		return nil, err
	}
	files, err := journal.Watch(ctx, append(l.Project.TeamDirs(), l.Dir, l.Owner.Dir, l.Owner.InboxDir(), l.Project.Home(), l.Owner.Machine().Dir())...)
	if err != nil {
		return nil, fmt.Errorf("watch %s for changes (on Linux, raise fs.inotify.max_user_instances or max_user_watches): %w", l.Project.Root, err)
	}
	changes := &Changes{logs: l, files: files, exited: alarm.NewWakeup(), dropBoard: func() {}}
	if l.Elsewhere() {
		if changes.thread, err = l.board.Thread(l.Task).Watch(ctx); err == nil {
			err = l.board.CopyThread(ctx, l.Owner.Run, l.Task)
		}
	}
	return changes, err
}

// Next waits for a change after the caller has seen view. ctx must last as long as the watch.
func (c *Changes) Next(ctx context.Context, view protocol.RunView) error {
	// An act may have come between the view and the watch.
	if began, err := c.watchBoard(ctx, view); began || err != nil {
		return err
	}
	c.awaitExits(ctx, view)
	if err := alarm.Sleep(ctx, updateSpacing); err != nil {
		return err
	}
	var due <-chan struct{}
	if at := silentChange(view); !at.IsZero() {
		waiting, cancel := context.WithCancel(ctx)
		defer cancel()
		due = alarm.At(waiting, at)
	}
	select {
	case <-ctx.Done():
	case <-due:
	case <-c.files:
	case <-c.exited:
	case <-c.board:
	case <-c.thread:
		return c.logs.board.CopyThread(ctx, c.logs.Owner.Run, c.logs.Task)
	}
	return ctx.Err()
}

// silentChange is when a view may next change with nothing written: at a limit's reset, or the death of a restore.
func silentChange(view protocol.RunView) (at time.Time) {
	if view.Cause == protocol.CauseRestoring {
		at = time.Now().Add(restoreInterval)
	}
	for _, account := range view.Pool {
		at = protocol.Earliest(at, capacity.NextChange(account))
	}
	return at
}

// awaitExits covers the processes that a view depends on, which may die without writing anything.
func (c *Changes) awaitExits(ctx context.Context, view protocol.RunView) {
	var live []protocol.Process
	if view.Alive {
		daemon, _ := proc.Identify(view.PID) // one that has gone is the zero value
		live = append(live, daemon)
	}
	if !view.SuspendAt.IsZero() {
		live = append(live, ledger.ReadSupervisor(c.logs.Owner.Run).Process)
	}
	for _, process := range live {
		if slices.Contains(c.awaited, process) {
			continue
		}
		go func() {
			if process.PID != 0 {
				if err := proc.Await(ctx, process); err != nil && ctx.Err() == nil {
					slog.Warn("cannot wait for a process to exit", "pid", process.PID, "error", err)
				}
			}
			c.exited.Send()
		}()
	}
	c.awaited = live
}

// watchBoard follows the log of the view's swarm, and reports whether it has only now begun to.
func (c *Changes) watchBoard(ctx context.Context, view protocol.RunView) (began bool, err error) {
	led := slices.ContainsFunc(view.Participants, func(m protocol.Member) bool { return m.Lead })
	run := c.logs.Owner
	// A swarm is known to be on etcd only a moment after its run has begun.
	shared := run.OnEtcd(ctx, view.Run)
	if !led || view.Run == "" || view.Run == c.boardRun && shared == c.boardShared {
		return false, nil
	}
	at, err := run.Board(ctx, view.Run)
	if errors.Is(err, board.ErrUnreachable) {
		return false, nil // The view says so, and the next change tries again.
	} else if err != nil {
		return false, err
	}
	c.dropBoard()
	ctx, c.dropBoard = context.WithCancel(ctx)
	if c.board, err = at.Acts().Watch(ctx); err != nil {
		return false, fmt.Errorf("watch the swarm's board: %w", err)
	}
	c.boardRun, c.boardShared = view.Run, shared
	return true, nil
}
