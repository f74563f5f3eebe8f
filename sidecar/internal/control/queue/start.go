package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/tend"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

const (
	// maxTries bounds the failures in a row of a start, which a kill or the network may cause.
	maxTries = 4
	// firstPause is the time between tries. It doubles with each failure.
	firstPause = 500 * time.Millisecond
	// fetchPause takes its place after a failed fetch, so that minutes with no network fail no run.
	fetchPause = time.Minute
)

// starter sets a run to work.
type starter func(context.Context, entry) error

// trial is the watcher's tries at starting one run.
type trial struct {
	failures int
	next     time.Time
}

// startOf is nil unless the run waits for room.
func (w *watcher) startOf(e entry) starter {
	if e.isQueued() && !e.isWorking() {
		return w.begin
	}
	return w.reopening(e)
}

// hasLostProcess is true of a run that should be at work, and has no supervisor to see to it.
func (w *watcher) hasLostProcess(e entry) bool {
	if t := w.trials[e.id()]; e.supervisor.PID != 0 || t != nil && t.failures >= maxTries {
		return false
	}
	return e.view.Status.Active() && ledger.AskedHalt(e.run.Run).Status == ""
}

// try reports false if the run has to wait: its last try was too lately, or the remote is being asked.
func (w *watcher) try(ctx context.Context, s state, e entry, start starter) bool {
	t := cmp.Or(w.trials[e.id()], &trial{})
	if w.trials[e.id()] = t; s.now.Before(t.next) {
		w.wakeAt(s, t.next)
		return false
	}
	fetches := e.isQueued() && e.order.Pull != nil && e.order.Base == ""
	// A step that is due may find that the pull request no longer wants its run reopened.
	if w.errand != nil && (fetches || w.reopening(e) != nil && w.isDue(e, s.now)) {
		return false
	}
	logged(e, "store that it is busy", w.setBusy(ctx, s, true))
	logged(e, "pass on the queue's time limit", tellUntil(ctx, s, e))
	attempt := func() error {
		return whileListed(ctx, e, func(ctx context.Context, _ runs.Standing) error { return start(ctx, e) })
	}
	if fetches {
		w.sendAside(e, func() func() {
			err := attempt()
			return func() { w.noteTry(ctx, e, t, err) }
		})
	} else {
		w.noteTry(ctx, e, t, attempt())
	}
	return true
}

func (w *watcher) noteTry(ctx context.Context, e entry, t *trial, err error) {
	if t.failures++; err == nil {
		t.failures = 0
	}
	t.next = time.Now().Add(pauseAfter(t.failures, err))
	logged(e, "start a run", err)
	// A pull request goes on asking for its round, and the user is told only once.
	if t.failures == maxTries && ctx.Err() == nil {
		w.giveUp(ctx, e, err)
	}
}

func pauseAfter(failures int, last error) time.Duration {
	if errors.Is(last, tend.ErrFetch) {
		return fetchPause << min(failures, maxTries)
	}
	return firstPause << min(failures, maxTries)
}

// giveUp leaves a run for the user to start.
func (w *watcher) giveUp(ctx context.Context, e entry, cause error) {
	why := words.Sentence("the queue could not start the run: " + cause.Error())
	if e.isQueued() {
		delete(w.trials, e.id())
		logged(e, "store a failure", whileListed(ctx, e, func(_ context.Context, standing runs.Standing) error {
			standing.Failure = why
			return e.run.SetStanding(standing)
		}))
	}
	w.Alert(e.run.Run, protocol.Alert{Kind: protocol.AlertError, Status: protocol.Errored, Text: why, Next: "autodev start"})
}

func relaunch(ctx context.Context, e entry) error {
	_, err := e.run.SendOut(ctx)
	return err
}

// begin finds the commit that a run begins from, and starts it.
func (w *watcher) begin(ctx context.Context, e entry) (err error) {
	switch {
	case e.order.Base != "":
	case e.order.Pull != nil:
		err = w.tender.Prepare(ctx, e.run)
	case e.order.After != "":
		err = buildOn(ctx, e)
	}
	if err != nil {
		return err
	}
	return relaunch(ctx, e)
}

func buildOn(ctx context.Context, e entry) error {
	earlier, err := e.run.Named(e.order.After)
	team, teamErr := e.run.ConfirmedTeam()
	if err := cmp.Or(err, teamErr); err != nil {
		return err
	}
	lock, err := earlier.LockStopped(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if e.order.Base, err = workspace.BuildOn(ctx, e.run.Run, earlier.Run, team.Config); err != nil {
		return err
	}
	return e.run.SetOrder(e.order)
}
