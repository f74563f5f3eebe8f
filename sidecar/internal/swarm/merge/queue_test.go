package merge

import (
	"context"
	"testing"

	"autodev/sidecar/internal/swarm/plan"
)

func TestATryAtAMergeIsCancelledOnceItIsNotTheOneInHand(t *testing.T) {
	for inHand, want := range map[*plan.Merge]error{{Try: 1}: nil, {Try: 2}: context.Canceled, nil: context.Canceled} {
		ctx, cancel := context.WithCancel(t.Context())
		q := &Queue{running: 1, cancel: cancel}
		if q.CancelUnless(inHand); (ctx.Err() == nil) != (want == nil) {
			t.Errorf("with %+v in hand, the first try has %v, want %v", inHand, ctx.Err(), want)
		}
	}
}
