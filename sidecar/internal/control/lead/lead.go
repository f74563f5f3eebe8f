// Package lead is what a user can see of a swarm's plan, and the orders that change who leads it.
package lead

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
)

// Record returns the lead record.
func Record(ctx context.Context, run *control.Run) (protocol.LeadView, error) {
	swarm, err := run.ReadSwarm(ctx)
	if err != nil {
		return protocol.LeadView{}, err
	}
	return swarm.Record(time.Now()), nil
}

// Lanes returns each task of the plan, with its lane.
func Lanes(ctx context.Context, run *control.Run) ([]protocol.LaneView, error) {
	swarm, err := run.ReadSwarm(ctx)
	if err != nil {
		return nil, err
	}
	return swarm.Lanes(), nil
}

// Timeline returns the swarm's marks, oldest first, less the first skip.
func Timeline(ctx context.Context, run *control.Run, skip int) ([]protocol.Mark, error) {
	swarm, err := run.ReadSwarm(ctx)
	if err != nil {
		return nil, err
	}
	return append([]protocol.Mark{}, swarm.MarksFrom(max(skip, 0))...), nil
}

// Handover has the lead write its packet and hand over to name, once its turn has ended.
func Handover(ctx context.Context, run *control.Run, name string) (protocol.LeadView, error) {
	return order(ctx, run, protocol.Act{Successor: &protocol.Seat{Name: name}})
}

// Takeover ends the lead's term without a packet, and gives the lead to the first successor that can speak.
func Takeover(ctx context.Context, run *control.Run) (protocol.LeadView, error) {
	return order(ctx, run, protocol.Act{LeadDown: &protocol.LeadDown{Why: "the user asked for a takeover"}})
}

// Release gives up the lead record, which the next start claims again.
func Release(ctx context.Context, run *control.Run) (protocol.LeadView, error) {
	return order(ctx, run, protocol.Act{Release: true})
}

func order(ctx context.Context, run *control.Run, act protocol.Act) (protocol.LeadView, error) {
	if err := run.Act(ctx, act); err != nil {
		return protocol.LeadView{}, err
	}
	return Record(ctx, run)
}
