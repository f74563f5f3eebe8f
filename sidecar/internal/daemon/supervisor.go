package daemon

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/daemon/power"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// exitPatience is how long a daemon gets to end its turn when the supervisor is told to exit.
const exitPatience = 10 * time.Second

type supervisor struct {
	run runs.Run
	// daemon is the command line that calls Run.
	daemon  []string
	greeter *greeter
	deaths  deaths
	// ran is set once a daemon has had the run.
	ran bool
	// unread holds the ids of the requests that the last daemon left in the inbox.
	unread []string
}

// Supervise executes daemon, and again whenever it dies, until the run stops.
// It passes the first daemon's greeting on to launcher.
//
// No start is lost: a launcher that is told Busy tries again, and one that saw a
// live daemon has left a request in the inbox, which is read after each exit.
func Supervise(ctx context.Context, run runs.Run, daemon []string, launcher io.Writer) error {
	s := &supervisor{run: run, daemon: daemon, greeter: detach(run, launcher)}
	err := s.supervise(ctx)
	if err != nil {
		s.greeter.greet(protocol.Greeting{Error: err.Error()})
	}
	s.greeter.greet(protocol.Greeting{Busy: true})
	return err
}

func (s *supervisor) supervise(ctx context.Context) error {
	lock := flock.New(s.run.SupervisorLockPath())
	if locked, err := lock.TryLock(); !locked {
		return err
	}
	defer lock.Close()
	if err := ledger.WriteSupervisor(s.run, ledger.Supervisor{Process: proc.Self()}); err != nil {
		return err
	}

	release := power.StayAwake("A run is active in " + s.run.Project.Root)
	err := s.keepAlive(ctx)
	release()
	if s.ran && ctx.Err() == nil {
		alertOfEnd(s.run, err)
	}
	if err != nil || !s.ran {
		return err
	}
	return s.afterRun(ctx)
}

// keepAlive returns once the run needs no daemon.
func (s *supervisor) keepAlive(ctx context.Context) error {
	for {
		before, _ := readStartRequests(s.run) // The daemon reports an unreadable inbox.
		// A daemon that has lost its supervisor is adopted. That is settled first, as it may die at any time.
		committed := s.greeter.greeted || isActive(s.run)
		greeting, exit := s.runDaemon(ctx)
		if greeting.Busy {
			if !committed { // Any other holder is the launcher's to wait for.
				return nil
			}
			s.ran = true
			if err := s.awaitUnlock(ctx); err != nil {
				return err
			}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if again, err := s.afterExit(ctx, before, greeting, exit); !again || err != nil {
			return err
		}
	}
}

// afterExit reports whether to start another daemon. before is the inbox as the last one found it.
func (s *supervisor) afterExit(ctx context.Context, before startRequests, greeting protocol.Greeting, exit error) (again bool, err error) {
	state, stateErr := ledger.Read(s.run)
	asked, inboxErr := readStartRequests(s.run)
	if err := errors.Join(stateErr, inboxErr); err != nil {
		return false, errors.Join(err, s.endLostStep())
	}
	s.unread = asked.all
	wanted := asked.wantDaemon(state.Status)
	died := state.Status.Active() || greeting == protocol.Greeting{}
	switch {
	case asked.stop && state.Status.Active():
		// The daemon died before it read the stop, which is carried out here unless the stop command has.
		return false, s.withLedger(ctx, func(l *ledger.Ledger) error { return l.HaltDead(rules.Stopped()) })
	case !wanted || greeting.Busy:
		return wanted, nil
	case !died:
		return asked.startSince(before), nil
	case !s.deaths.tooMany(time.Now()):
		slog.Warn("the daemon died, and is started again", "exit", exit)
		return true, nil
	}
	s.deaths = nil
	return asked.startSince(before), s.giveUp(ctx, exit)
}

// runDaemon returns when the daemon has exited. The greeting is zero if it died before giving one.
func (s *supervisor) runDaemon(ctx context.Context) (greeting protocol.Greeting, exit error) {
	trimLog(s.run.DaemonLogPath())
	cmd := exec.CommandContext(ctx, s.daemon[0], s.daemon[1:]...)
	cmd.Stderr, cmd.WaitDelay = os.Stderr, exitPatience
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	greeted, exited, err := proc.Launch[protocol.Greeting](cmd)
	if err != nil {
		return greeting, err
	}
	if greeting = <-greeted; greeting != (protocol.Greeting{}) {
		s.greeter.greet(greeting)
	}
	s.ran = s.ran || greeting.PID != 0
	return greeting, <-exited
}

func (s *supervisor) giveUp(ctx context.Context, exit error) error {
	reason := fmt.Sprintf("The daemon died %d times in %.0f minutes (last: %v), so it was not started again; see %s.",
		maxRestarts+1, restartWindow.Minutes(), exit, s.run.DaemonLogPath())
	defer s.greeter.greet(protocol.Greeting{Error: reason})
	return s.withLedger(ctx, func(l *ledger.Ledger) error {
		lostErr := l.CloseLostStep()
		l.Feed.Emit(protocol.Event{Type: protocol.EventGiveUp, Text: reason})
		failed := protocol.StatusChange{Status: protocol.Errored, Reason: reason, Next: "autodev start"}
		return errors.Join(lostErr, l.Record(protocol.Entry{Status: &failed}))
	})
}

// endLostStep leaves no agent at work in a run whose records cannot be read.
func (s *supervisor) endLostStep() error {
	lock, err := ledger.Lock(s.run)
	if err != nil {
		return err
	}
	defer lock.Close()
	return ledger.EndLostStep(s.run)
}

func (s *supervisor) withLedger(ctx context.Context, write func(*ledger.Ledger) error) error {
	for {
		l, err := ledger.Open(s.run)
		if err == nil {
			return errors.Join(write(l), l.Close())
		}
		if !errors.Is(err, ledger.ErrLocked) {
			return errors.Join(err, s.endLostStep())
		}
		if err := s.awaitUnlock(ctx); err != nil {
			return err
		}
	}
}

// awaitUnlock blocks in the kernel until the run's lock is free, which is how
// the exit of a process that is not our child can be heard.
func (s *supervisor) awaitUnlock(ctx context.Context) error {
	lock := flock.New(s.run.LockPath())
	return alarm.Promptly(ctx, func() error { return errors.Join(lock.Lock(), lock.Close()) })
}

// isActive reports whether a live daemon has the run.
func isActive(run runs.Run) bool {
	state, err := ledger.Read(run)
	return err == nil && state.Status.Active() && proc.Alive(state.Daemon)
}
