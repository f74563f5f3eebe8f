package agent

import (
	"context"
	"slices"

	"autodev/shared/protocol"
)

// Attempt is what one process of an agent left behind.
type Attempt struct {
	Result  Result
	Failure *Failure
	// Worked is whether the model said or did anything.
	Worked bool
	// Unopened is whether the program refused to open the session, for whatever reason.
	Unopened bool
}

// failedBeforeWork reports a failure before any work, of a kind that a bad session can cause.
func (a Attempt) failedBeforeWork() bool {
	return !a.Worked && a.Failure != nil && (a.Unopened || slices.Contains([]FailureKind{Crashed, Unusable, ContextOverflow}, a.Failure.Kind))
}

// ResumeOrRestart is Provider.Run for a program that gives no sure sign of a
// session that it cannot resume. launch runs it once, and returns when it is gone.
func ResumeOrRestart(ctx context.Context, turn Turn, launch func(context.Context, Turn) Attempt) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{Session: turn.Session}, err
	}
	last := launch(ctx, turn)
	if resumed := turn.Session; resumed.ID != "" && last.failedBeforeWork() && ctx.Err() == nil {
		turn.Emit(protocol.Event{Type: protocol.EventNote, Text: "Starting a fresh session, as the last could not be resumed: " + last.Failure.Message})
		turn.Session = Session{}
		if last = launch(ctx, turn); last.failedBeforeWork() {
			last.Result.Session = resumed // So the session was not at fault.
		}
	}
	switch {
	case ctx.Err() != nil:
		return last.Result, ctx.Err()
	case last.Failure == nil:
		return last.Result, nil
	case last.Failure.Kind == ContextOverflow:
		last.Result.Session = Session{} // It would only overflow again.
	}
	return last.Result, last.Failure
}
