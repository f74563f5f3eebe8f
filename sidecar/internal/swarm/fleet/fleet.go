// Package fleet is all that a swarm does because it has several machines: leases
// and halts on the board, and code at the remote. On one machine it is Alone.
package fleet

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/workspace"
)

// Fleet is the other machines of a swarm, as one of them sees them.
type Fleet interface {
	// MissedTheEnd reports whether the run has stopped elsewhere, so that this machine is only to learn of it.
	MissedTheEnd() bool
	// Join calls start, which sets this machine to work, and makes the machine known to the others.
	Join(ctx context.Context, start func() error) error
	// Leave follows the host's closing. It reports whether this machine has stopped the run for all.
	Leave() (stoppedHere bool)

	// Sync comes before each step of the run's own engine, which every machine has whether or not it leads.
	Sync(ctx context.Context, speaker string, epoch int) error
	// Stopped is why the run has stopped on another machine, once Sync has learned that it has.
	Stopped() *rules.Stop
	// StandsBy reports whether another machine decides the run's status, as it leads or is halting the run.
	StandsBy() bool
	// SpreadHalt tells the others of the user's pause or stop here. It returns that, or else one from elsewhere.
	SpreadHalt(own rules.Stop) rules.Stop
	// AwaitsWorkers reports whether a worker may yet bring an account that the pool names.
	AwaitsWorkers() bool

	// ShareThread puts a thread's new posts on the board, for the user to read on any machine.
	ShareThread(ctx context.Context, address string, folder runs.Run)
	// ShareTarget sends the target to the remote if the lead is here.
	ShareTarget(ctx context.Context)
	// Inherited is the work on the target that this machine's turns do not account for, as others have led too.
	Inherited(ctx context.Context) engine.Inherited
	// Code is how a task's commits get from its lane to its target.
	Code(task protocol.Task, target *workspace.Target) Code
}

// Start is how a host came to be started.
type Start struct {
	// ByUser is false after a crash, a lost connection, and on a worker. From is the status that the user started the run from.
	ByUser bool
	From   protocol.Status
	// CutOff ends all that the host runs at once, with ErrCutOff as the cause.
	CutOff func()
}

// Open finds the run's board, and opens the host's log on it. Call Leave even after an error.
func Open(ctx context.Context, h *host.Host, l *ledger.Ledger, start Start) (Fleet, error) {
	if err := shareAgain(ctx, h.Run, h.ID); err != nil {
		return Alone(), err
	}
	at, err := place.Open(ctx, h.Run, h.ID)
	if err != nil {
		return Alone(), err
	}
	fleet := Alone()
	if at.Shared() {
		f := &shared{Host: h, place: at, ledger: l, start: start}
		if fleet, err = f, f.enlist(ctx); err != nil {
			return fleet, err
		}
	}
	h.Log, err = acts.Open(ctx, at.Acts())
	return fleet, err
}
