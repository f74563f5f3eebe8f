package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// ErrNoSwarm refuses what only a swarm has.
var ErrNoSwarm = errors.New("this run is not a swarm, so it has no lead and no lanes; `autodev run --swarm` starts one")

// fold is a swarm's log as far as it has been read. The log only grows, so
// keeping this saves reading it from the start at every change.
type fold struct {
	mu    sync.Mutex
	run   string
	state *plan.State
}

func (r *Run) acts(run string) board.Log[protocol.Act] {
	return board.Log[protocol.Act]{Board: board.Files{Dir: r.Project.BoardDir()}, Folder: run + "/acts"}
}

// inSwarm calls use with the swarm of a run, caught up with its log. use keeps no part of it that an act changes.
func (r *Run) inSwarm(ctx context.Context, run string, use func(*plan.State) error) error {
	if run == "" {
		return ErrNoSwarm
	}
	r.fold.mu.Lock()
	defer r.fold.mu.Unlock()
	if r.fold.run != run {
		r.fold.run, r.fold.state = run, &plan.State{}
	}
	swarm := r.fold.state
	err := r.acts(run).After(ctx, swarm.Seq, func(_ int64, act protocol.Act) error {
		swarm.Apply(act)
		return nil
	})
	switch {
	case err != nil:
		return fmt.Errorf("read the swarm's board: %w", err)
	case swarm.Seq == 0:
		return ErrNoSwarm
	}
	return use(swarm)
}

// readSwarm returns what see makes of the current run's swarm.
func readSwarm[T any](ctx context.Context, r *Run, see func(*plan.State) T) (seen T, err error) {
	state, err := ledger.Read(r.Project)
	if err != nil {
		return seen, err
	}
	err = r.inSwarm(ctx, state.Begin.Run, func(swarm *plan.State) error {
		seen = see(swarm)
		return nil
	})
	return seen, err
}

// Lead returns the lead record.
func (r *Run) Lead(ctx context.Context) (protocol.LeadView, error) {
	return readSwarm(ctx, r, func(swarm *plan.State) protocol.LeadView { return swarm.Record(time.Now()) })
}

// Lanes returns each task of the plan, with its lane.
func (r *Run) Lanes(ctx context.Context) ([]protocol.LaneView, error) {
	return readSwarm(ctx, r, (*plan.State).Lanes)
}

// Timeline returns the swarm's marks, oldest first, less the first skip.
func (r *Run) Timeline(ctx context.Context, skip int) ([]protocol.Mark, error) {
	return readSwarm(ctx, r, func(swarm *plan.State) []protocol.Mark {
		return append([]protocol.Mark{}, swarm.Timeline[min(max(skip, 0), len(swarm.Timeline)):]...)
	})
}

// Handover has the lead write its packet and hand over to name, once its turn has ended.
func (r *Run) Handover(ctx context.Context, name string) (protocol.LeadView, error) {
	return r.order(ctx, protocol.Act{Successor: &protocol.Seat{Name: name}})
}

// Takeover ends the lead's term without a packet, and gives the lead to the first successor that can speak.
func (r *Run) Takeover(ctx context.Context) (protocol.LeadView, error) {
	return r.order(ctx, protocol.Act{LeadDown: &protocol.LeadDown{Why: "the user asked for a takeover"}})
}

// ReleaseLead gives up the lead record, which the next start claims again.
func (r *Run) ReleaseLead(ctx context.Context) (protocol.LeadView, error) {
	return r.order(ctx, protocol.Act{Release: true})
}

func (r *Run) order(ctx context.Context, act protocol.Act) (protocol.LeadView, error) {
	if _, err := r.act(ctx, act); err != nil {
		return protocol.LeadView{}, err
	}
	return r.Lead(ctx)
}

// act appends one of the user's acts, if the swarm admits it. Hosts follow the log, so none need be alive.
func (r *Run) act(ctx context.Context, act protocol.Act) (admitted protocol.Act, err error) {
	if err := r.Authorize(); err != nil {
		return act, err
	}
	state, err := ledger.Read(r.Project)
	act.From, act.TS = protocol.User, protocol.At(time.Now())
	for stored := false; err == nil && !stored; {
		err = r.inSwarm(ctx, state.Begin.Run, func(swarm *plan.State) (err error) {
			if admitted, err = swarm.Admit(act); err == nil {
				stored, err = r.acts(state.Begin.Run).Append(ctx, admitted.Seq, admitted)
			}
			return err
		})
	}
	return admitted, err
}

// addSwarm fills in the view of a run that has a lead.
func (r *Run) addSwarm(view *protocol.RunView, team protocol.Team, state *rules.State) error {
	if _, led := team.Leader(); !led {
		return nil
	}
	err := r.inSwarm(context.Background(), view.Run, func(swarm *plan.State) error {
		record := swarm.Record(time.Now())
		record.Decisions = nil
		for i, lane := range record.Lanes {
			record.Lanes[i].Brief = rules.Line(lane.Brief)
		}
		view.Swarm = &protocol.SwarmView{LeadView: record, Marks: len(swarm.Timeline)}
		view.NeedsYou = slices.Concat(escalated(record.Escalations), view.NeedsYou)
		// The swarm's questions are on its board, so the run's thread having none does not mean that they are answered.
		if state.Status == protocol.AwaitingUser && state.Question == nil {
			if standing := swarm.Standing(time.Now()); standing.Status == protocol.AwaitingUser {
				view.Reason, view.Next = standing.Reason, standing.Next
			}
		}
		return nil
	})
	if errors.Is(err, ErrNoSwarm) {
		return nil // It has yet to begin.
	}
	return err
}
