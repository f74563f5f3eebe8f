package swarm

import (
	"context"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/swarm/plan"
)

func seatAttempt(h *host, attempt int) *thread {
	t := h.newThread("a", nil)
	t.term = attempt
	h.seat(t)
	return t
}

func TestAnAttemptThatIsReplacedOnItsOwnHostIsEnded(t *testing.T) {
	assigned := func(attempt int) plan.Work {
		return plan.Work{Lanes: []plan.Assignment{{Task: protocol.Task{ID: "a"}, Lane: plan.Lane{Attempt: attempt}}}}
	}
	for name, c := range map[string]struct {
		then  func(*host)
		ended bool
	}{
		"its own work":              {func(h *host) { h.fence(assigned(1)) }, false},
		"its own launch again":      {func(h *host) { seatAttempt(h, 1) }, false},
		"the next attempt's work":   {func(h *host) { h.fence(assigned(2)) }, true},
		"the next attempt's launch": {func(h *host) { seatAttempt(h, 2) }, true},
	} {
		h := newHost(t.Context(), homeHost, engine.Options{}, nil)
		first := seatAttempt(h, 1)
		c.then(h)
		if ended := len(first.interrupted) > 0; ended != c.ended {
			t.Errorf("after %s, ended is %v", name, ended)
		}
	}
}

func TestATryAtAMergeIsCancelledOnceItIsNotTheOneInHand(t *testing.T) {
	for inHand, want := range map[*plan.Merge]error{{Try: 1}: nil, {Try: 2}: context.Canceled, nil: context.Canceled} {
		h := newHost(t.Context(), homeHost, engine.Options{}, nil)
		ctx, cancel := context.WithCancel(t.Context())
		h.merging = &merging{number: 1, cancel: cancel}
		if h.fence(plan.Work{Merge: inHand}); (ctx.Err() == nil) != (want == nil) {
			t.Errorf("with %+v in hand, the first try has %v, want %v", inHand, ctx.Err(), want)
		}
	}
}
