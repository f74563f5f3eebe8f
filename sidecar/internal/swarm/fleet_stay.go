package swarm

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

const (
	redialPause = time.Second
	// farewell is how long a machine that is leaving tries to reach the board or the remote.
	farewell = 10 * time.Second
)

var errCutOff = errors.New("this machine's lease on the board has lapsed")

// stay is one unbroken spell of a host in its swarm.
type stay struct {
	// resumed means that the user started the run, which had stopped in the status from.
	resumed bool
	from    protocol.Status
	// drop ends all that the host runs at once, as a crash would.
	drop context.CancelCauseFunc
	// stoppedHere is set once this host has told the others that the run has stopped.
	stoppedHere bool
}

// Serve is Run for a worker, which takes part in a swarm but never starts one that has stopped.
func Serve(ctx context.Context, l *ledger.Ledger, options engine.Options) (stoppedHere bool, err error) {
	var last stay
	err = stayInTouch(ctx, l, options, &last)
	return last.stoppedHere, err
}

// stayInTouch hosts the swarm, and again whenever the board comes back within reach.
func stayInTouch(ctx context.Context, l *ledger.Ledger, options engine.Options, next *stay) error {
	started, begun := options.Started, false
	options.Started = sync.OnceFunc(func() {
		begun = true
		started()
	})
	for {
		spell, drop := context.WithCancelCause(ctx)
		next.drop = drop
		err := hostSwarm(spell, l, options, next)
		drop(nil)
		if ctx.Err() != nil || !errors.Is(context.Cause(spell), errCutOff) && (!begun || !errors.Is(err, board.ErrUnreachable)) {
			return err
		}
		if back, err := awaitBoard(ctx, l, options); !back {
			return err
		}
		*next = stay{}
	}
}

// awaitBoard reports false if the user stops the run first.
func awaitBoard(ctx context.Context, l *ledger.Ledger, options engine.Options) (back bool, err error) {
	waiting := protocol.StatusChange{Status: protocol.Waiting, Reason: "This machine has lost touch with the swarm's board, and does nothing until it is back."}
	if err := errors.Join(l.CloseLostStep(), l.Record(protocol.Entry{Status: &waiting})); err != nil {
		return false, err
	}
	for {
		if at, err := place.Open(ctx, options.Run, l.State.Begin.Run); err == nil {
			return true, at.Board.Close()
		}
		requests, _, _ := options.Run.Inbox().List() // the engine reports an unreadable inbox
		if halt, _ := rules.Halt(requests); halt.Status == protocol.Idle {
			return false, l.Record(protocol.Entry{Status: new(protocol.StatusChange(halt))})
		}
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case <-time.After(redialPause):
		}
	}
}

// leaveFleet follows close. If the run has stopped here, it stops everywhere;
// otherwise the lease's end has the others go on without this machine.
func (l *lead) leaveFleet() {
	f, status := l.fleet, l.ledger.State.StatusChange
	if f == nil {
		return
	}
	defer f.Board.Close()
	if f.lease == nil || errors.Is(context.Cause(l.ctx), errCutOff) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(l.ctx), farewell)
	defer cancel()
	var err error
	faulty := status.Status == protocol.Errored && (l.guest() || l.log == nil || errors.Is(context.Cause(l.ctx), board.ErrUnreachable) || l.ledElsewhere())
	// A stop that it only learned of is not passed on, as the user may have started the run again by now.
	if !status.Status.Active() && !faulty && l.stopped == nil && l.listing().Active() {
		err = errors.Join(l.shareLast(ctx, l.ledger.State.AwaitsHook(l.team().Config)), f.Stop(ctx, l.name, status))
		l.stay.stoppedHere = true
	}
	if err = errors.Join(err, f.lease.Release(ctx)); err != nil {
		slog.Warn("cannot take leave of the swarm's other machines", "error", err)
	}
}

// lastly gives a machine that is leaving in good order the time to push what it has.
func (h *host) lastly(do func(context.Context) error) {
	if h.fleet == nil || errors.Is(context.Cause(h.ctx), errCutOff) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(h.ctx), farewell)
	defer cancel()
	h.warnOf(ctx, do(ctx))
}

func (h *host) warnOf(ctx context.Context, err error) {
	if err != nil && !errors.Is(ctx.Err(), context.Canceled) {
		h.feed.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprint("Cannot share with the swarm's other machines: ", err)})
	}
}
