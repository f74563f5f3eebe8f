package queue

import (
	"cmp"
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// tendRetry is the wait after a step that failed, and named no time of its own.
const tendRetry = time.Minute

// tending is the outcome of the last step for one run's pull request.
type tending struct {
	// status and seq are the run's at that step.
	status protocol.Status
	seq    int64
	again  time.Time
	wants  func(context.Context) error
	// failures counts the steps in a row that could not even store what went wrong.
	failures int
}

// isDue also goes by the last post, as a run may reopen and complete again between two rounds.
func (w *watcher) isDue(e entry, now time.Time) bool {
	if !e.isTended() || e.isQueued() {
		return false
	}
	t := w.tending[e.id()]
	return t == nil || t.status != e.view.Status || !e.view.Alive && t.seq != e.view.Seq || !t.again.IsZero() && !now.Before(t.again)
}

func (w *watcher) isTending(e entry) bool {
	t := w.tending[e.id()]
	return w.isDue(e, time.Now()) || e.isTended() && t != nil && (!t.again.IsZero() || t.wants != nil)
}

// awaitsForge is true until a pull request is green, or needs the user.
func (w *watcher) awaitsForge(s state, e entry) bool {
	if !w.isTending(e) || e.pull == nil {
		return false
	}
	if w.reopening(e) != nil {
		return s.held() == ""
	}
	return e.pull.State == protocol.PullPending || e.pull.State == protocol.PullUnopened && e.isFinished()
}

// tend sends the step that is due aside, unless an errand is under way. The end of that brings another round.
func (w *watcher) tend(ctx context.Context, s state, e entry) {
	if !w.isDue(e, s.now) {
		if t := w.tending[e.id()]; t != nil && e.isTended() {
			w.wakeAt(s, t.again)
		}
	} else if w.errand == nil {
		w.sendAside(e, func() func() {
			again, wants, err := w.tender.Step(ctx, e.run)
			return func() { w.noteStep(ctx, e, again, wants, err) }
		})
	}
}

func (w *watcher) noteStep(ctx context.Context, e entry, again time.Time, wants func(context.Context) error, err error) {
	failures := 0
	if logged(e, "tend a pull request", err); err != nil && again.IsZero() {
		if failures = cmp.Or(w.tending[e.id()], &tending{}).failures + 1; failures < maxTries {
			again = time.Now().Add(tendRetry)
		} else if ctx.Err() == nil { // Its records are damaged, which no wait mends.
			why := words.Sentence("the queue could not tend the pull request: " + err.Error())
			w.Alert(e.run.Run, protocol.Alert{Kind: protocol.AlertError, Status: protocol.Errored, Text: why, Next: "autodev doctor"})
		}
	}
	if soonest := time.Now().Add(roundSpacing); !again.IsZero() && again.Before(soonest) {
		again = soonest
	}
	w.tending[e.id()] = &tending{status: e.view.Status, seq: e.view.Seq, again: again, wants: wants, failures: failures}
}

// reopening is nil unless the run's pull request has more for the team to do.
func (w *watcher) reopening(e entry) starter {
	t := w.tending[e.id()]
	if t == nil || t.wants == nil || !e.isTended() || e.isWorking() {
		return nil
	}
	return func(ctx context.Context, _ entry) error {
		wants := t.wants
		t.wants, t.again = nil, protocol.Earliest(t.again, time.Now().Add(tendRetry))
		return wants(ctx)
	}
}
