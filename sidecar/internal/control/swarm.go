package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// ErrNoSwarm refuses what only a swarm has.
var ErrNoSwarm = errors.New("this run is not a swarm, so it has no lead and no lanes; `autodev run --swarm` starts one")

// swarmLog is kept between calls. The log only grows, so that saves reading it from the start at every change.
type swarmLog struct {
	mu  sync.Mutex
	at  place.Place
	log *acts.Log
}

func (r *Run) eachAct(ctx context.Context, run string, each func(protocol.Act)) error {
	at, err := r.place(ctx, run)
	if err != nil {
		return err
	}
	return at.Acts().After(ctx, 0, func(_ int64, act protocol.Act) error {
		each(act)
		return nil
	})
}

// caughtUp returns the log of a run, which is empty until a swarm has begun.
func (r *Run) caughtUp(ctx context.Context, run string) (*acts.Log, error) {
	kept := &r.swarmLog
	kept.mu.Lock()
	defer kept.mu.Unlock()
	at, err := r.place(ctx, run)
	switch {
	case err != nil:
	case at == kept.at:
		err = kept.log.CatchUp(ctx)
	default:
		kept.at = at
		kept.log, err = acts.Open(ctx, at.Acts())
	}
	if err != nil {
		return nil, fmt.Errorf("read the swarm's board: %w", err)
	}
	return kept.log, nil
}

// swarmOf is caughtUp, or ErrNoSwarm.
func (r *Run) swarmOf(ctx context.Context, run string) (*acts.Log, error) {
	if run == "" {
		return nil, ErrNoSwarm
	}
	log, err := r.caughtUp(ctx, run)
	if err == nil && acts.Read(log, func(swarm *plan.State) bool { return swarm.Seq == 0 }) {
		return nil, ErrNoSwarm
	}
	return log, err
}

func (r *Run) swarm(ctx context.Context) (*acts.Log, error) {
	state, err := ledger.Read(r.Run)
	if err != nil {
		return nil, err
	}
	return r.swarmOf(ctx, state.Begin.Run)
}

// readSwarm returns what see makes of the run's swarm.
func readSwarm[T any](ctx context.Context, r *Run, see func(*plan.State) T) (none T, err error) {
	log, err := r.swarm(ctx)
	if err != nil {
		return none, err
	}
	return acts.Read(log, see), nil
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
	if err := r.act(ctx, act); err != nil {
		return protocol.LeadView{}, err
	}
	return r.Lead(ctx)
}

// act appends one of the user's acts, if the swarm admits it. Hosts follow the log, so none need be alive.
func (r *Run) act(ctx context.Context, act protocol.Act) error {
	if err := r.Authorize(); err != nil {
		return err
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
	if _, led := team.Leader(); !led {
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
	view.Swarm = acts.Read(log, swarmView)
	addLaneSpend(view, view.Swarm.Lanes)
	if i := slices.IndexFunc(view.Pool, func(c protocol.Capacity) bool { return c.Account == view.Swarm.Account }); i >= 0 && state.Turn == nil {
		view.Capacity = &view.Pool[i]
	}
	view.NeedsYou = append(escalated(view.Swarm.Escalations), view.NeedsYou...)
	// A swarm's questions are on its board, so the thread having none does not mean that they are answered.
	if state.Status == protocol.AwaitingUser && state.Question == nil {
		standing := acts.Read(log, func(swarm *plan.State) plan.Status { return swarm.Status(time.Now()) })
		if standing.Status == protocol.AwaitingUser {
			view.Reason, view.Next = standing.Reason, standing.Next
		}
	}
	return nil
}

func swarmView(swarm *plan.State) *protocol.SwarmView {
	record := swarm.Record(time.Now())
	record.Decisions = nil
	for i, lane := range record.Lanes {
		record.Lanes[i].Brief = words.Line(lane.Brief)
	}
	return &protocol.SwarmView{LeadView: record, Marks: len(swarm.Timeline)}
}
