// Package swarm carries out what package plan decides. A host follows the log
// of acts and makes what it runs match: the lead and each lane on an engine of
// their own, and the merge in hand. It knows no surface.
package swarm

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/swarm/plan"
)

// homeHost names the machine of a swarm that has no other.
const homeHost = "local"

// Run is engine.Run for a team with a lead. The run's own engine speaks for
// whoever leads, and its status is the whole swarm's.
func Run(ctx context.Context, l *ledger.Ledger, options engine.Options) error {
	return stayInTouch(ctx, l, options, &stay{resumed: !l.State.Status.Active(), from: l.State.Status})
}

func hostSwarm(ctx context.Context, l *ledger.Ledger, options engine.Options, stay *stay) error {
	h := newHost(ctx, homeHost, options, l.Feed)
	h.stay = stay
	lead := &lead{thread: h.newThread(protocol.Lead, l)}
	defer func() {
		h.close()
		lead.leaveFleet()
	}()
	if err := h.findOffers(l.State.Begin.Run); err != nil {
		return err
	}

	h.seat(lead.thread)
	lead.keepPin()
	return engine.Drive(ctx, l, options, lead)
}

// begin founds the swarm, or takes it up again, and sets the host going.
func (h *host) begin(ctx context.Context, run string) error {
	h.run = run
	if err := h.openLog(ctx, run); err != nil || h.missedTheEnd() {
		return err
	}
	if _, err := h.shareTeam(); err != nil {
		return err
	}
	if read(h, func(s *plan.State) bool { return s.Epoch() > 0 && (h.stay.resumed || s.Lead == nil && h.fleet == nil) }) {
		h.act(protocol.Act{From: protocol.User, Resume: true})
	}
	if _, err := h.target(ctx, ""); err != nil {
		return err
	}
	return h.joinFleet(ctx)
}
