package swarm

import (
	"context"
	"os"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// handover is the step in which the lead writes its packet.
func (l *lead) handover(next protocol.Succession) rules.Step {
	p := l.Plan()
	return rules.HandOff{Participant: l.speaker, Ask: true, Handoff: protocol.AccountHandoff{
		Participant: l.speaker.Name, Heir: p.Speaker(next.To).Name,
		From:   p.Side(l.Name, l.speaker.AccountName(), l.speaker.Provider),
		To:     p.Side(next.To.Host, next.To.Account, next.To.Provider),
		Reason: protocol.ReasonLeadHandover, Why: next.Why,
	}}
}

// completeHandover begins the next epoch once the packet is stored, even across a crash.
func (l *lead) completeHandover(ctx context.Context) {
	written := l.ledger.State.Handoff
	if written == nil || written.Reason != protocol.ReasonLeadHandover {
		return
	}
	l.swarm.fleet.ShareTarget(ctx) // what its last turn committed, which it cannot push once its epoch is over
	// If the successor is gone, the lead hands over again.
	p := l.Plan()
	for _, seat := range p.Succession(time.Now()) {
		if seat.Account == written.To.Account && p.Speaker(seat).Name == written.Heir {
			next := protocol.Succession{Kind: protocol.Handover, To: seat, Why: written.Why, Packet: written.Packet, Contents: contentsOf(written.Packet)}
			l.Act(protocol.Act{From: protocol.Lead, Epoch: p.Epoch(), Key: l.Key(l.address, "handover", int64(l.ledger.State.Handoffs)), Succession: &next})
			return
		}
	}
}

// reportAcceptance tells the log what a new lead's engine made of the last lead's packet.
func (l *lead) reportAcceptance() error {
	posts, err := l.handoffs(l.Run)
	for _, post := range posts {
		if last := l.Plan().LastEpoch(); last.Packet == post.AccountHandoff.Packet && last.Acceptance == nil && last.To.Host == l.Name {
			l.do(protocol.Act{Acceptance: &protocol.Acceptance{Mismatches: post.AccountHandoff.Mismatches}})
		}
	}
	return err
}

// Successor finds none, since the lead's account changes only with the epoch.
func (*lead) Successor([]protocol.Capacity) (protocol.Capacity, bool) {
	return protocol.Capacity{}, false
}

// followFreeze has the checkout frozen for as long as a packet awaits its acceptance, even across a crash.
func (l *lead) followFreeze() {
	if l.ledger.State.Handoff != nil {
		l.Workspaces.Freeze.Hold()
	} else if l.Workspaces.Freeze.Thaw() {
		l.Changed.Send()
	}
}

// Describe holds the checkout still, and adds the lanes, which a new lead must take up.
func (l *lead) Describe(packet *handoff.Packet) {
	l.Workspaces.Freeze.Hold()
	l.member.Describe(packet)
	for _, lane := range l.Plan().Lanes() {
		lane.Brief = words.Line(lane.Brief)
		packet.Lanes = append(packet.Lanes, lane)
	}
}

// contentsOf is empty if the packet is gone; a successor then goes on from the plan.
func contentsOf(packet string) string {
	data, _ := os.ReadFile(packet)
	return string(data)
}
