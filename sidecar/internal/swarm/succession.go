package swarm

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// handover is the step in which the lead writes its packet.
func (l *lead) handover(next protocol.Succession) rules.Step {
	return read(l.host, func(s *plan.State) rules.Step {
		return rules.HandOff{Participant: l.speaker, Ask: true, Handoff: protocol.AccountHandoff{
			Participant: l.speaker.Name, Heir: s.Speaker(next.To).Name,
			From:   s.Side(l.name, l.speaker.AccountName(), l.speaker.Provider),
			To:     s.Side(next.To.Host, next.To.Account, next.To.Provider),
			Reason: protocol.ReasonLeadHandover, Why: next.Why,
		}}
	})
}

// completeHandover begins the next epoch once the packet is stored, even across a crash.
func (l *lead) completeHandover(ctx context.Context) {
	written := l.ledger.State.Handoff
	if written == nil || written.Reason != protocol.ReasonLeadHandover {
		return
	}
	if l.fleet != nil {
		l.warnOf(ctx, l.shareTarget(ctx)) // what its last turn committed, which it cannot push once its epoch is over
	}
	act := protocol.Act{From: protocol.Lead, Key: l.key("handover", int64(l.ledger.State.Handoffs))}
	next := protocol.Succession{Kind: protocol.Handover, Why: written.Why, Packet: written.Packet, Contents: contentsOf(written.Packet)}
	act.Succession = read(l.host, func(s *plan.State) *protocol.Succession {
		seats := s.Succession(time.Now())
		i := slices.IndexFunc(seats, func(seat protocol.Seat) bool {
			return seat.Account == written.To.Account && s.Speaker(seat).Name == written.Heir
		})
		if i < 0 {
			return nil // the successor is gone, so the lead hands over again
		}
		next.To, act.Epoch = seats[i], s.Epoch()
		return &next
	})
	l.act(act)
}

func (l *lead) accepted(post protocol.Post) {
	h := post.AccountHandoff
	if read(l.host, func(s *plan.State) bool { return s.Epochs[len(s.Epochs)-1].Packet == h.Packet }) {
		l.do(protocol.Act{Acceptance: &protocol.Acceptance{Mismatches: h.Mismatches}})
	}
}

// amend adds what the swarm knows to a packet: for the lead, all that a new one must take up.
func (t *thread) amend(packet *handoff.Packet) {
	record := read(t.host, func(s *plan.State) protocol.LeadView { return s.Record(time.Now()) })
	packet.Plan, packet.Task = filepath.Base(t.Run.Project.Root)+"/"+t.run, t.address
	packet.Lead, packet.Epoch = &record.Lead, new(int64(record.Epoch))
	for _, ask := range record.Asks {
		if ask.From == t.address || ask.To == t.address {
			packet.OpenAsks = append(packet.OpenAsks, ask)
		}
	}
	if t.address != protocol.Lead {
		return
	}
	for _, lane := range record.Lanes {
		lane.Brief = words.Line(lane.Brief)
		packet.Lanes = append(packet.Lanes, lane)
	}
}

// contentsOf is empty if the packet is gone; a successor then goes on from the plan.
func contentsOf(packet string) string {
	data, _ := os.ReadFile(packet)
	return string(data)
}
