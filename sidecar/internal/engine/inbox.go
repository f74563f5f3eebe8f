package engine

import (
	"context"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/rules"
)

// readInbox carries out the user's requests, each exactly once. It returns the
// pauses, stops and resumes, which stay in the inbox until they have been acted on.
func (e *engine) readInbox() (halts []protocol.Request, err error) {
	requests, malformed, err := e.inbox.List()
	if err != nil {
		return nil, err
	}
	for _, path := range malformed {
		aside, err := e.inbox.SetAside(path)
		if err != nil {
			return nil, err
		}
		e.Warn("A file in the inbox is not a request; it is kept as %s.", aside)
	}
	for _, request := range rules.MarkNow(requests) {
		if rules.Halts(request) {
			halts = append(halts, request)
		} else if err := e.carryOutRequest(request); err != nil {
			return nil, err
		}
	}
	return halts, nil
}

func (e *engine) carryOutRequest(request protocol.Request) error {
	record, stale := e.state.Carry(request)
	if stale != nil {
		e.Warn("Your %s no longer applies: %v. %s", request.Kind, stale, e.quote(request.Text, feedChars))
	} else if err := e.ledger.Store(record); err != nil {
		return err
	}
	return e.inbox.Remove(request.ID)
}

func (e *engine) removeRequests(requests []protocol.Request) error {
	for _, request := range requests {
		if err := e.inbox.Remove(request.ID); err != nil {
			return err
		}
	}
	return nil
}

// errSentNow is why a step ends when the user will not have a message wait for it.
var errSentNow = fmt.Errorf("a message was sent now: %w", context.Canceled)

// untilStopped returns a context that ends when the user asks for a stop, or sends a message now.
func (e *engine) untilStopped(ctx context.Context, step rules.Step) (_ context.Context, done func()) {
	var sentNow <-chan struct{}
	if _, speaks := step.(rules.Speak); speaks { // Any other step would only begin again.
		sentNow = e.job.SentNow
	}
	ctx, cancel := context.WithCancelCause(ctx)
	changed := alarm.NewWakeup()
	e.inboxChangedInStep = changed
	unwatch := alarm.Beside(ctx, func(ctx context.Context) {
		for {
			select {
			case <-ctx.Done():
				return
			case <-e.job.Interrupt:
				cancel(nil)
			case <-sentNow:
				cancel(errSentNow)
			case <-e.inboxChanged:
			}
			requests, _, _ := e.inbox.List() // the next boundary reports an unreadable inbox
			if stop, _ := rules.Halt(requests); stop.Status == protocol.Idle || stop.Cause == protocol.CauseCost {
				cancel(nil)
			} else if slices.ContainsFunc(rules.MarkNow(requests), func(r protocol.Request) bool { return r.Now }) {
				cancel(errSentNow)
			}
			changed.Send()
		}
	})
	return ctx, func() {
		cancel(nil)
		unwatch()
	}
}
