package queue

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone"
	"autodev/sidecar/internal/control/tend"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// justEnded is how lately a run must have ended for a watcher that did not see it work to suspend the machine.
const justEnded = time.Minute

// Host is what the watcher's process does for it.
type Host struct {
	// Greet is called once it is known that there is work.
	Greet func()
	Alert func(runs.Run, protocol.Alert)
	// StayAwake keeps the machine from sleeping until release.
	StayAwake func(why string) (release func())
}

// watcher keeps nothing that a kill could lose: each round decides from the disk.
type watcher struct {
	Host
	run    *control.Run
	tender tend.Tender
	phone  phone.Line
	errand *errand
	// trials and tending are by the run's id.
	trials  map[string]*trial
	tending map[string]*tending
	// release is set while the machine is kept awake.
	release func()
	// wake is when the next round is due, if no event comes first.
	wake time.Time
}

// Watch is the project's one watcher. It starts what is queued, relaunches what died, tends pull
// requests and keeps the line to the phone, until there is none of that left.
// It returns at once if there is another.
func Watch(ctx context.Context, run *control.Run, host Host) error {
	w := &watcher{Host: host, run: run.Current(), tender: tend.Tender{Alert: host.Alert}, trials: map[string]*trial{}, tending: map[string]*tending{}}
	w.phone.Run = w.run
	for {
		lock := flock.New(runs.WatcherLockPath(run.Project))
		if locked, err := lock.TryLock(); !locked {
			return err
		}
		if err := errors.Join(w.serve(ctx), lock.Close()); err != nil {
			return err
		}
		// Whoever made work while the lock was held launched no watcher.
		if s, err := survey(run); err != nil || !w.hasWork(s) {
			return err
		}
	}
}

func (w *watcher) serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer w.awaitErrand()
	defer w.phone.Close()
	defer cancel()
	if err := ledger.WriteWatcher(w.run.Project); err != nil {
		return err
	}
	changes := newChanges(w.run)
	for {
		w.collect()
		s, err := changes.survey(ctx)
		// If the project or the program has moved, every start would fail. The next watcher knows where they are.
		_, gone := os.Stat(w.run.Binary)
		if err := cmp.Or(err, gone, w.run.Project.CheckInPlace()); err != nil {
			return err
		}
		if !w.hasWork(s) {
			return w.setBusy(ctx, s, false)
		}
		w.Greet()
		w.wake = time.Time{}
		if err := w.phone.Round(ctx, s.views()); err != nil {
			logged(s.current, "ask the phone", err)
			w.wakeAt(s, s.now.Add(tendRetry))
		}
		// What one act changes is read again before the next is chosen.
		if w.act(ctx, s) && ctx.Err() == nil {
			continue
		}
		if err := cmp.Or(ctx.Err(), w.setBusy(ctx, s, w.isBusy(s))); err != nil {
			return err
		}
		if err := changes.next(ctx, s, w.wake, w.errandDone()); err != nil {
			return err
		}
	}
}

func (w *watcher) hasWork(s state) bool {
	return w.errand != nil || s.any(func(e entry) bool { return e.isQueued() || e.isWorking() || w.hasLostProcess(e) || w.isTending(e) }) ||
		w.phone.HasWork(s.views())
}

// isBusy reports whether anything will go on without the user.
func (w *watcher) isBusy(s state) bool {
	// Only the outcome of an errand can show that the queue has come to rest.
	return w.errand != nil && s.queue.Busy || s.any(func(e entry) bool {
		if e.isQueued() && !e.isWorking() {
			wait := s.waitOf(e)
			return wait.why == "" || !wait.until.IsZero() || s.current.isWorking() && s.held() == ""
		}
		return e.isWorking() || w.hasLostProcess(e) || w.awaitsForge(s, e)
	})
}

// act does the one thing that is most due, and reports whether there was any.
func (w *watcher) act(ctx context.Context, s state) bool {
	w.wakeAt(s, s.queue.Until.Time)
	if w.bound(ctx, s) {
		return true
	}
	room := s.config.MaxRuns - s.working()
	for _, e := range s.added {
		if e.view.Alive && e.supervisor.Watching() {
			delete(w.trials, e.id())
		}
		if w.isFetching(e) && !e.isWorking() {
			room--
		}
		if !w.hasLostProcess(e) {
			continue
		}
		if w.try(ctx, s, e, relaunch) {
			return true
		}
		room-- // It keeps its place until the next try.
	}
	for _, e := range s.added {
		w.tend(ctx, s, e)
		start := w.startOf(e)
		if start == nil || room <= 0 || w.isFetching(e) {
			continue
		}
		if wait := s.waitOf(e); wait.why != "" {
			w.wakeAt(s, wait.until)
			continue
		}
		if w.try(ctx, s, e, start) {
			return true
		}
		room--
	}
	return false
}

func (w *watcher) wakeAt(s state, at time.Time) {
	if at.After(s.now) {
		w.wake = protocol.Earliest(w.wake, at)
	}
}

// bound tells the runs at work of the queue's limits, once each, so that the user's own start goes past them.
func (w *watcher) bound(ctx context.Context, s state) bool {
	for _, e := range s.added {
		if e.isWorking() {
			logged(e, "pass on the queue's time limit", tellUntil(ctx, s, e))
		}
	}
	why := s.overspent()
	if s.queue.Spent == (why != "") {
		return false
	}
	for _, e := range s.added {
		if why != "" && (e.isWorking() || e.view.Status.Active()) {
			_, err := e.run.Inbox().Put(protocol.Request{Kind: protocol.RequestPause, Cause: protocol.CauseCost, Text: why})
			logged(e, "pause a run", err)
		}
	}
	err := runs.EditQueue(w.run.Project, func(q *runs.Queue) { q.Spent = why != "" })
	logged(s.current, "store the queue", err)
	return err == nil
}

func tellUntil(ctx context.Context, s state, e entry) error {
	until := s.queue.Until
	if s.isPastUntil() || e.standing.Until.Equal(until.Time) {
		return nil
	}
	return whileListed(ctx, e, func(_ context.Context, standing runs.Standing) error {
		if _, err := e.run.Inbox().Put(protocol.Request{Kind: protocol.RequestDeadline, Until: until}); err != nil {
			return err
		}
		standing.Until = until
		return e.run.SetStanding(standing)
	})
}

// whileListed calls do unless the run has been dropped, and keeps a drop waiting meanwhile.
func whileListed(ctx context.Context, e entry, do func(context.Context, runs.Standing) error) error {
	ctx, unlock, err := e.run.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	standing, err := e.run.Standing()
	if err != nil || standing.Dropped {
		return err
	}
	return do(ctx, standing)
}

// setBusy keeps the machine awake for the queue. When the queue comes to rest, it tells the
// user of a limit that holds it, and has the run that ended last suspend the machine.
func (w *watcher) setBusy(ctx context.Context, s state, busy bool) error {
	wasAwake := w.release != nil
	if busy && !wasAwake {
		w.release = w.StayAwake("Runs are queued in " + w.run.Project.Root)
	} else if !busy && wasAwake {
		w.release()
		w.release = nil
	}
	if busy == s.queue.Busy {
		return nil
	}
	if err := runs.EditQueue(w.run.Project, func(q *runs.Queue) { q.Busy = busy }); err != nil || busy || len(s.added) == 0 {
		return err
	}
	if i := slices.IndexFunc(s.added, entry.isQueued); i >= 0 && s.held() != "" {
		w.Alert(s.added[i].run.Run, protocol.Alert{Kind: protocol.AlertPaused, Status: protocol.InQueue, Text: s.held(), Next: view.ResumeQueue})
	}
	last := slices.MaxFunc(s.added, func(a, b entry) int { return a.run.LastChanged().Compare(b.run.LastChanged()) })
	if s.config.SuspendOnCompletion && !last.standing.Dropped && (wasAwake || s.now.Sub(last.run.LastChanged()) < justEnded) {
		_, err := last.run.Detach(ctx, "the supervisor ended at once", "daemon", "--after-queue")
		logged(last, "suspend the machine", err)
	}
	return nil
}

func logged(e entry, deed string, err error) {
	if err != nil {
		slog.Warn("the queue cannot "+deed, "run", e.id(), "error", err)
	}
}

func (s state) views() (views []protocol.RunView) {
	for _, e := range s.all() {
		views = append(views, e.view)
	}
	return views
}
