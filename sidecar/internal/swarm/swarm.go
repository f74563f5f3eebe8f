// Package swarm carries out what package plan decides. A scheduler follows the log
// of acts and makes what the machine runs match: the lead and each lane, which
// drive an engine each, and the merges in hand. It knows no surface.
package swarm

import (
	"context"
	"errors"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/merge"
)

// Run is engine.Run for a team with a lead. The run's own engine speaks for
// whoever leads, and its status is the whole swarm's.
func Run(ctx context.Context, l *ledger.Ledger, options engine.Options) error {
	_, err := reconnecting(ctx, l, options, fleet.Start{ByUser: !l.State.Status.Active(), From: l.State.Status})
	return err
}

// Serve is Run for a worker, which takes part in a swarm but never starts one that has stopped.
func Serve(ctx context.Context, l *ledger.Ledger, options engine.Options) (stoppedHere bool, err error) {
	return reconnecting(ctx, l, options, fleet.Start{})
}

// reconnecting hosts the swarm, and again whenever the board comes back within reach.
func reconnecting(ctx context.Context, l *ledger.Ledger, options engine.Options, start fleet.Start) (stoppedHere bool, err error) {
	started, begun := options.Started, false
	options.Started = sync.OnceFunc(func() {
		begun = true
		started()
	})
	for ; ; start = (fleet.Start{}) {
		connected, end := context.WithCancelCause(ctx)
		start.CutOff = func() { end(fleet.ErrCutOff) }
		stoppedHere, err = hostSwarm(connected, l, options, start)
		end(nil)
		lost := errors.Is(context.Cause(connected), fleet.ErrCutOff) || begun && errors.Is(err, board.ErrUnreachable)
		if ctx.Err() != nil || !lost {
			return stoppedHere, err
		}
		if back, err := fleet.AwaitBoard(ctx, l, options.Run); !back {
			return stoppedHere, err
		}
	}
}

func hostSwarm(ctx context.Context, l *ledger.Ledger, options engine.Options, start fleet.Start) (stoppedHere bool, err error) {
	h, err := host.New(ctx, options, l)
	if err != nil {
		return false, err
	}
	s := &scheduler{Host: h, fleet: fleet.New(h, l, start), roster: newRoster(), alerts: &alerts{link: h.Link, old: map[string]bool{}}}
	s.merges = merge.NewQueue(h, s.fleet)
	defer func() {
		h.Close()
		stoppedHere = s.fleet.Leave()
	}()
	context.AfterFunc(h.Ctx, s.roster.wakeAll) // so that a sleeping engine hears of the host's failure

	lead := &lead{member: s.newMember(protocol.Lead, 0)}
	lead.ledger = l
	s.roster.add(lead.member)
	lead.followFreeze()
	return false, engine.Drive(ctx, l, options, lead)
}

// begin founds the swarm, or takes it up again, and sets the scheduler going.
func (s *scheduler) begin(ctx context.Context, run *rules.State) error {
	s.ID, s.Origin = run.Begin.Run, run.Begin.Base.Head
	if err := s.fleet.Open(ctx); err != nil {
		return err
	}
	if err := s.ShareTeam(); err != nil {
		return err
	}
	return s.fleet.Join(ctx, s.start)
}
