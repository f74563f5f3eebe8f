package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

// WhileStill calls do once nothing of the run writes to its files, and leaves the
// run paused. If either is cancelled, the run goes on.
func (r *Run) WhileStill(ctx context.Context, do func(*ledger.Ledger) error) error {
	pause := &ownPause{run: r}
	l, err := r.holdStill(ctx, pause)
	if err == nil {
		err = do(l)
		err = cmp.Or(err, l.Close())
	}
	return pause.withdrawIfCancelled(ctx, err)
}

// holdStill pauses a live run, takes its lock, and ends any agent that outlived its daemon.
func (r *Run) holdStill(ctx context.Context, pause *ownPause) (*ledger.Ledger, error) {
	if err := r.Authorize(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(busyPatience); ; {
		l, err := ledger.Open(r.Run)
		if err == nil {
			// A run that died must not be relaunched.
			if err := l.HaltDead(rules.Paused()); err != nil {
				return nil, errors.Join(err, l.Close())
			}
			return l, nil
		}
		if !errors.Is(err, ledger.ErrLocked) || time.Now().After(deadline) {
			return nil, err
		}
		live, err := pause.askIfLive()
		if err != nil {
			return nil, err
		}
		if live { // a turn takes as long as it takes
			deadline = time.Now().Add(busyPatience)
		}
		if err := alarm.Sleep(ctx, 2*lockInterval); err != nil {
			return nil, err
		}
	}
}

// ownPause is the pause that a restore asks of a live run.
type ownPause struct {
	run *Run
	// id is its request. It is "" if there is none, or if the user has asked for a halt too.
	id string
}

func (p *ownPause) askIfLive() (live bool, err error) {
	state, pending, err := p.run.readTogether()
	if err != nil || !Alive(state) {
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
	case Alive(state), state.Reason == rules.Paused().Reason:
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
