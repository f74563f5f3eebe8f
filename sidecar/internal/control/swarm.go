package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// EachAct calls each with every act of a swarm, oldest first.
func (r *Run) EachAct(ctx context.Context, run string, each func(protocol.Act)) error {
	at, err := r.Board(ctx, run)
	if err != nil {
		return err
	}
	return at.Acts().After(ctx, 0, func(_ int64, act protocol.Act) error {
		each(act)
		return nil
	})
}

func (r *Run) swarm(ctx context.Context) (*acts.Log, error) {
	state, err := ledger.Read(r.Run)
	if err != nil {
		return nil, err
	}
	return r.swarmOf(ctx, state.Begin.Run)
}

// ReadSwarm returns the state of the run's swarm, or ErrNoSwarm.
func (r *Run) ReadSwarm(ctx context.Context) (*plan.State, error) {
	log, err := r.swarm(ctx)
	if err != nil {
		return nil, err
	}
	return log.State(), nil
}

// Act appends one of the user's acts, if the swarm admits it. Hosts follow the log, so none need be alive.
func (r *Run) Act(ctx context.Context, act protocol.Act) error {
	if !r.Exists() { // A refusal should leave no folder.
		return cmp.Or(r.Authorize(), ErrNoSwarm)
	}
	ctx, unlock, err := r.Lock(ctx) // The log must not move to another board meanwhile.
	if err != nil {
		return err
	}
	defer unlock()
	if err := r.finishLeavingEtcd(ctx); err != nil {
		return fmt.Errorf("finish withdrawing the swarm from etcd: %w", err)
	}
	log, err := r.swarm(ctx)
	if err != nil {
		return err
	}
	act.From = protocol.User
	_, err = log.Append(ctx, act)
	return err
}

// addSwarm fills in the view of a run that has a lead.
func (r *Run) addSwarm(view *protocol.RunView, team protocol.Team, state *rules.State) error {
	if _, led := team.Leader(); !led && !r.Ended() { // an archive may not have its team
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), viewPatience, board.ErrUnreachable)
	defer cancel()
	log, err := r.swarmOf(ctx, view.Run)
	if errors.Is(err, ErrNoSwarm) {
		return nil // It has yet to begin.
	} else if errors.Is(err, board.ErrUnreachable) {
		view.Reason = strings.TrimSpace(view.Reason + " The lanes cannot be shown, as etcd does not answer.")
		return nil
	} else if err != nil {
		return err
	}
	swarm := log.State()
	view.Swarm = swarmView(swarm)
	// The spend is the whole swarm's, as maxCostUsd counts it.
	view.SpendBy = maps.Collect(maps.All(view.SpendBy))
	for _, lane := range view.Swarm.Lanes {
		if lane.Spend.Turns > 0 {
			view.SpendBy["lane "+lane.Task], view.Spend = lane.Spend, view.Spend.Plus(lane.Spend)
		}
	}
	if len(view.Criteria) == 0 || view.Swarm.LeadHasMoved() {
		// The lead has moved, so this thread's may be out of date.
		view.Criteria = rules.WithoutProofs(swarm.Criteria)
	}
	if view.Swarm.LeadHasMoved() {
		view.Unread = nil // It reads them on another machine.
	}
	view.Capacity = swarmCapacity(*view, swarm)
	view.NeedsYou = append(escalated(view.Swarm.Escalations), view.NeedsYou...)
	// A swarm's questions are on its board, so the thread having none does not mean that they are answered.
	if state.Status == protocol.AwaitingUser && state.Question == nil {
		if status := swarm.Status(time.Now()); status.Status == protocol.AwaitingUser {
			view.Reason, view.Next = status.Reason, status.Next
		}
	}
	return nil
}

// swarmCapacity is the lead's account, unless a lane is working on one that is running out sooner.
func swarmCapacity(view protocol.RunView, swarm *plan.State) *protocol.Capacity {
	inPool := func(account string) *protocol.Capacity {
		if i := slices.IndexFunc(view.Pool, func(c protocol.Capacity) bool { return c.Account == account }); i >= 0 {
			return &view.Pool[i]
		}
		return nil
	}
	leads := view.Capacity
	if view.Speaking == nil {
		leads = cmp.Or(inPool(view.Swarm.Account), leads)
	}
	lanes, host := swarm.ShortestLane()
	if !view.Alive || lanes == nil || !lanes.ShorterThan(leads) {
		return leads
	}
	if own := inPool(lanes.Account); own != nil && host == view.Swarm.Host {
		lanes.Windows, lanes.ReadAt = own.Windows, own.ReadAt // an offer leaves them out
	}
	return lanes
}

func swarmView(swarm *plan.State) *protocol.SwarmView {
	record := swarm.Record(time.Now())
	record.Decisions = nil
	for i, lane := range record.Lanes {
		record.Lanes[i].Brief = words.Line(lane.Brief)
	}
	return &protocol.SwarmView{LeadView: record, Marks: len(swarm.Timeline)}
}
