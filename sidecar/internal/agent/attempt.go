package agent

import (
	"context"
	"errors"
	"slices"

	"autodev/shared/protocol"
)

// Attempt is one process's try at a turn. An adapter fills it in as it goes.
type Attempt struct {
	Turn
	// Result begins with the turn's own session.
	Result Result
	// Worked is whether the model said or did anything.
	Worked bool
	// Unopened is whether the program refused to open the session, for whatever reason.
	Unopened bool
}

// Attempt begins a try at the turn.
func (t Turn) Attempt() *Attempt { return &Attempt{Turn: t, Result: Result{Session: t.Session}} }

// ReportSession records the session to resume, and passes it on.
func (a *Attempt) ReportSession(session Session) {
	a.Result.Session = session
	if a.SessionOpened != nil {
		a.SessionOpened(session)
	}
}

// ReportUsage records what the turn has spent so far, and passes it on.
func (a *Attempt) ReportUsage(usage protocol.Usage) {
	a.Result.Usage = usage
	a.Emit(protocol.Event{Type: protocol.EventUsage, Usage: usage})
}

// ReportContext records how full the context is, and passes that on if it is known.
func (a *Attempt) ReportContext(used, size int64) {
	if used <= 0 || size <= 0 {
		a.Result.ContextPercent = 0
		return
	}
	a.Result.ContextPercent = min(100, 100*float64(used)/float64(size))
	if a.ContextFilled != nil {
		a.ContextFilled(a.Result.ContextPercent)
	}
}

// failedBeforeWork reports a failure before any work, of a kind that a bad session can cause.
func (a *Attempt) failedBeforeWork(err error) bool {
	failure, ok := errors.AsType[*Failure](err)
	return ok && !a.Worked && (a.Unopened || slices.Contains([]FailureKind{Crashed, Unusable, ContextOverflow}, failure.Kind))
}

// ResumeOrRestart is Provider.Run for a program that keeps sessions, and may give no sure
// sign of one that it cannot resume. launch runs it once, and returns when it is gone.
func ResumeOrRestart(ctx context.Context, turn Turn, launch func(context.Context, *Attempt) error) (Result, error) {
	last := turn.Attempt()
	err := launch(ctx, last)
	if resumed := turn.Session; resumed.ID != "" && last.failedBeforeWork(err) && ctx.Err() == nil {
		turn.Notef("Starting a fresh session, as the last could not be resumed: %s", AsFailure(err).Message)
		turn.Session = Session{}
		last = turn.Attempt()
		if err = launch(ctx, last); last.failedBeforeWork(err) {
			last.Result.Session = resumed // So the session was not at fault.
		}
	}
	if ctx.Err() != nil {
		return last.Result, ctx.Err()
	}
	if err != nil && AsFailure(err).Kind == ContextOverflow {
		result := last.Result
		result.Session = Session{} // It would only overflow again.
		return result, err
	}
	return last.Result, err
}
