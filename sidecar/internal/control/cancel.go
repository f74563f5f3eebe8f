package control

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// pointOfNoReturn ends the time in which a request can be cancelled: half a
// start, an archive or a merge is worse than a whole one.
func pointOfNoReturn(ctx context.Context) (context.Context, error) {
	return context.WithoutCancel(ctx), ctx.Err()
}

// ownPause is the pause that a restore asks of a live run.
type ownPause struct {
	run *Run
	// id is its request. It is "" if there is none, or if the user has asked for a halt too.
	id string
}

func (p *ownPause) askIfLive() (live bool, err error) {
	state, pending, err := p.run.readTogether()
	if err != nil || !alive(state) {
		return false, err
	}
	if _, halting := rules.Halt(pending); halting {
		p.yieldTo(pending)
		return true, nil
	}
	request, err := p.run.Inbox().Put(protocol.Request{Kind: protocol.RequestPause})
	if err != nil {
		return true, fmt.Errorf("store the pause: %w", err)
	}
	p.id = request.ID
	return true, nil
}

// yieldTo gives the pause up to the user, if they have asked for a halt as well.
func (p *ownPause) yieldTo(pending []protocol.Request) {
	if _, halting := rules.Halt(slices.DeleteFunc(pending, func(r protocol.Request) bool { return r.ID == p.id })); halting {
		p.id = ""
	}
}

// withdrawIfCancelled lets the run go on if outcome is a cancellation, even if it has just paused.
func (p *ownPause) withdrawIfCancelled(ctx context.Context, outcome error) error {
	if !errors.Is(outcome, context.Canceled) {
		return outcome
	}
	state, pending, err := p.run.readTogether()
	switch p.yieldTo(pending); {
	case err != nil, p.id == "":
	case alive(state), state.Reason == rules.Paused().Reason:
		// The daemon may have read the pause already, and only a start is sure to undo that.
		_, err = p.run.start(context.WithoutCancel(ctx))
	default:
		err = p.run.Inbox().Remove(p.id)
	}
	if err != nil {
		return fmt.Errorf("nothing was restored, but the pause could not be withdrawn: %w", err)
	}
	return outcome
}
