package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/daemon/power"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// overslept is how late the end of the grace period must be heard to show that
// the machine has slept meanwhile, and that someone has just woken it.
const overslept = 30 * time.Second

// afterRun is all that follows the end of a run. The browser stays open
// under a hold, as the user may be logging in.
func (s *supervisor) afterRun(ctx context.Context) error {
	state, err := ledger.Read(s.run)
	if err != nil {
		return err
	}
	pending, _, _ := s.run.Inbox().List() // The next daemon reports an unreadable inbox.
	if _, held := state.BrowserHold(pending); !held {
		ledger.CloseBrowser(s.run)
	}
	if s.run.AddedID() == "" { // Of added runs, the queue's watcher knows which is the last.
		return s.suspendIfAsked(ctx)
	}
	// A night of completed runs must not fill the disk. One that is locked is being merged or reopened, and its caches go after that.
	if state.Status == protocol.Completed {
		if lock, err := ledger.Lock(s.run); err == nil {
			defer lock.Close()
			_ = s.run.RemoveCaches() // A merge tries again.
		}
	}
	return nil
}

func (s *supervisor) suspendIfAsked(ctx context.Context) error {
	state, stateErr := ledger.Read(s.run)
	team, err := s.run.ConfirmedTeam()
	if err = cmp.Or(stateErr, err); err != nil || !team.Config.SuspendOnCompletion || state.Status.Active() || state.Cause == protocol.CauseUser {
		return err
	}
	return s.suspend(ctx, time.Duration(team.Config.SuspendGraceSec*float64(time.Second)))
}

// suspend puts the machine to sleep after grace, unless the user or another run needs it.
func (s *supervisor) suspend(ctx context.Context, grace time.Duration) error {
	const sharedMachine = "The machine stays awake, as another AutoDev run is active."
	if s.othersActive() {
		return s.tell(ctx, protocol.EventNote, sharedMachine)
	}
	at := protocol.At(time.Now().Add(grace))
	notice := fmt.Sprintf("The machine will be suspended at %s; `autodev stop` cancels that.", at.Local().Format(time.TimeOnly))
	if err := s.tell(ctx, protocol.EventWarning, notice); err != nil {
		return err
	}
	if err := ledger.WriteSupervisor(s.run, ledger.Supervisor{Process: proc.Self(), SuspendAt: at}); err != nil {
		return err
	}
	switch passed, err := s.awaitGrace(ctx, at.Time); {
	case ctx.Err() != nil:
		return nil //nolint:nilerr // `autodev stop` ends this process, and says so itself.
	case err != nil:
		return err
	case !passed || time.Since(at.Round(0)) > overslept:
		return s.tell(ctx, protocol.EventNote, "The suspend is cancelled.")
	case s.othersActive():
		return s.tell(ctx, protocol.EventNote, sharedMachine)
	}
	if err := power.Suspend(ctx); err != nil {
		return errors.Join(err, s.tell(ctx, protocol.EventWarning, "The machine could not be suspended: "+err.Error()))
	}
	return nil
}

// awaitGrace reports whether the time came with no new request from the user.
func (s *supervisor) awaitGrace(ctx context.Context, until time.Time) (passed bool, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	inbox := s.run.Inbox()
	changed, err := journal.Watch(ctx, inbox.Dir)
	if err != nil {
		return false, err
	}
	// A run that ends in an error may leave older requests unread.
	isNew := func(request protocol.Request) bool { return !slices.Contains(s.unread, request.ID) }
	for over := alarm.At(ctx, until); ; {
		if requests, _, err := inbox.List(); err != nil || slices.ContainsFunc(requests, isNew) {
			return false, err
		}
		select {
		case <-over:
			return true, nil
		case <-changed:
		}
	}
}

// othersActive looks at every other run that this user keeps on the machine.
func (s *supervisor) othersActive() bool {
	home := s.run.Project.Home()
	folders, err := os.ReadDir(home)
	return err != nil || slices.ContainsFunc(folders, func(folder os.DirEntry) bool {
		other := runs.Current(project.Project{Dir: filepath.Join(home, folder.Name())})
		isOwn := other.Project.Dir == s.run.Project.Dir
		return queueIsBusy(other.Project, isOwn) || other.Dir != s.run.Dir && (ledger.ReadSupervisor(other).Watching() || isActive(other))
	})
}

func (s *supervisor) tell(ctx context.Context, kind protocol.EventType, text string) error {
	return s.withLedger(ctx, func(l *ledger.Ledger) error {
		l.Feed.Emit(protocol.Event{Type: kind, Text: text})
		return nil
	})
}
