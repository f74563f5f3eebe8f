package fleet

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

const (
	redialPause = time.Second
	// leavePatience is how long a machine that is leaving tries to reach the board or the remote.
	leavePatience = 10 * time.Second
)

// ErrCutOff is why a host ends when the others may have gone on without it.
var ErrCutOff = errors.New("this machine's lease on the board has lapsed")

func (f *Fleet) cutOff() bool { return errors.Is(context.Cause(f.Ctx), ErrCutOff) }

// Leave follows the host's closing. It stops the run everywhere if it has stopped here.
// Otherwise the end of the lease has the others go on without this machine.
func (f *Fleet) Leave() (stoppedHere bool) {
	if f.place.Board != nil {
		defer f.place.Board.Close()
	}
	if f.lease == nil || f.cutOff() {
		return false
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(f.Ctx), leavePatience)
	defer cancel()
	var err error
	state := f.ledger.State
	ownFault := state.Status == protocol.Errored && (f.IsWorker() || f.Log == nil || errors.Is(context.Cause(f.Ctx), board.ErrUnreachable) || f.ledElsewhere())
	// A stop that it only learned of is not passed on, as the user may have started the run again by now.
	if stoppedHere = !state.Status.Active() && !ownFault && f.Stopped == nil && f.listed().Active(); stoppedHere {
		err = errors.Join(f.shareLast(ctx), f.place.Stop(ctx, f.Name, state.StatusChange))
	}
	if err = errors.Join(err, f.lease.Release(ctx)); err != nil {
		slog.Warn("cannot take leave of the swarm's other machines", "error", err)
	}
	return stoppedHere
}

func (f *Fleet) warnOf(ctx context.Context, err error) {
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		f.Warn("Cannot share with the swarm's other machines: %v", err)
	}
}

// AwaitBoard waits until the board can be reached again. It reports false if the user stops the run first.
func AwaitBoard(ctx context.Context, l *ledger.Ledger, run runs.Run) (back bool, err error) {
	waiting := protocol.StatusChange{Status: protocol.Waiting, Reason: "This machine has lost touch with the swarm's board, and does nothing until it is back."}
	if err := errors.Join(l.CloseLostStep(), l.Record(protocol.Entry{Status: &waiting})); err != nil {
		return false, err
	}
	for {
		if at, err := place.Open(ctx, run, l.State.Begin.Run); err == nil {
			return true, at.Board.Close()
		}
		if halt := ledger.AskedHalt(run); halt.Status == protocol.Idle {
			return false, l.HaltDead(halt)
		}
		if err := alarm.Sleep(ctx, redialPause); err != nil {
			return false, err
		}
	}
}
