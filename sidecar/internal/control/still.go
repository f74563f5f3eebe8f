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
	if err := r.Authorize(); err != nil {
		return err
	}
	l, pause, err := r.pauseAndOpen(ctx)
	if err == nil {
		// A run that died must not be relaunched, nor its agent go on.
		if err = l.HaltDead(rules.Paused()); err == nil {
			err = do(l)
		}
		err = cmp.Or(err, l.Close())
	}
	if errors.Is(err, context.Canceled) {
		if err := r.withdrawPause(context.WithoutCancel(ctx), pause); err != nil {
			return fmt.Errorf("nothing was restored, but the pause could not be withdrawn: %w", err)
		}
	}
	return err
}

// pauseAndOpen asks a live run to pause, and takes its lock. Even beside an error, pause
// is the id of that request. It is "" if there is none, or the user has asked for a halt too.
func (r *Run) pauseAndOpen(ctx context.Context) (l *ledger.Ledger, pause string, err error) {
	for deadline := time.Now().Add(busyPatience); ; {
		if l, err = ledger.Open(r.Run); !errors.Is(err, ledger.ErrLocked) || time.Now().After(deadline) {
			return l, pause, err
		}
		state, pending, err := r.readTogether()
		if err != nil {
			return nil, pause, err
		}
		if Alive(state) {
			deadline = time.Now().Add(busyPatience) // a turn takes as long as it takes
			if !halts(pending) {
				request, err := r.Inbox().Put(protocol.Request{Kind: protocol.RequestPause})
				if pause = request.ID; err != nil {
					return nil, "", fmt.Errorf("store the pause: %w", err)
				}
			} else if haltsWithout(pending, pause) {
				pause = ""
			}
		}
		if err := alarm.Sleep(ctx, 2*lockInterval); err != nil {
			return nil, pause, err
		}
	}
}

// withdrawPause lets the run go on even if it has just paused, unless the user has asked for a halt too.
func (r *Run) withdrawPause(ctx context.Context, pause string) error {
	state, pending, err := r.readTogether()
	switch {
	case err != nil, pause == "", haltsWithout(pending, pause):
	case Alive(state), state.Reason == rules.Paused().Reason:
		// The daemon may have read the pause already, and only a start is sure to undo that.
		_, err = r.start(ctx)
	default:
		err = r.Inbox().Remove(pause)
	}
	return err
}

func haltsWithout(pending []protocol.Request, id string) bool {
	return halts(slices.DeleteFunc(pending, func(request protocol.Request) bool { return request.ID == id }))
}
