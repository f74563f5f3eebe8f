package rules

import (
	"cmp"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// RuleStandIn gives the turn to one who has capacity, in place of one who has none.
const RuleStandIn Rule = "stand-in"

// HandOff has a packet written: by the participant if Ask is set, and else from the facts alone.
type HandOff struct {
	Participant protocol.Participant
	Handoff     protocol.AccountHandoff
	Ask         bool
}

// Accept verifies a packet, and seats the successor.
type Accept struct{ Handoff protocol.AccountHandoff }

// HandoffDue is the handoff that a participant needs, to another account or to a fresh
// session. context is how full its session is, in percent. The caller adds Home and Packet.
func (s *State) HandoffDue(name string, config protocol.Config, room Room, context float64) (_ protocol.AccountHandoff, due bool) {
	own := room.Own
	handoff := protocol.AccountHandoff{Participant: name, From: side(own), To: side(own)}
	if room.Successor == nil {
		handoff.Reason, handoff.Why = protocol.ReasonContextPressure, fmt.Sprintf("its context is %.0f%% full", context)
		// Sessions that fill up before they can post would hand off for ever.
		return handoff, own.Bar == "" && context >= config.ContextHandoffPercent && len(s.Seats[name].Packets) < maxOverflows
	}
	handoff.To, handoff.Refused = side(*room.Successor), s.isRefused(own)
	handoff.Reason, handoff.Why = protocol.ReasonCapacityCritical, "@"+own.Account+" is nearly used up"
	if own.Bar != "" {
		handoff.Why = fmt.Sprintf("@%s cannot go on (%s)", own.Account, strings.TrimRight(words.Line(own.Reason), "."))
	}
	if handoff.Refused {
		handoff.Reason = protocol.ReasonUsageLimit
	}
	return handoff, true
}

func side(c protocol.Capacity) protocol.HandoffSide {
	return protocol.HandoffSide{Account: c.Account, Provider: c.Provider, Capacity: c.Line}
}

// applyPacket ends the turn that wrote the packet, as a post would.
func (s *State) applyPacket(handoff protocol.AccountHandoff) {
	s.Handoff = &handoff
	if s.Turn != nil {
		s.Turn.Posted = true
	}
}

// HandedOff is the post that completes a handoff whose packet differed from the checkout in these ways.
func HandedOff(handoff protocol.AccountHandoff, mismatches []string) protocol.Post {
	handoff.Accepted, handoff.Mismatches = len(mismatches) == 0, mismatches
	where := "in a fresh session"
	if handoff.To.Account != handoff.From.Account {
		where = "with @" + handoff.To.Account
	}
	text := fmt.Sprintf("%s goes on %s, because %s.", handoff.Participant, where, handoff.Why)
	if handoff.Heir != "" {
		text = fmt.Sprintf("%s hands over to %s on @%s, because %s.", handoff.Participant, handoff.Heir, handoff.To.Account, handoff.Why)
	}
	if !handoff.Accepted {
		text += "\n\nIts packet was not accepted, so it goes on from the plan:\n\n- " + strings.Join(mismatches, "\n- ")
	}
	post := systemPost(text)
	post.AccountHandoff = &handoff
	return post
}

func (s *State) applyHandoff(seq int64, handoff protocol.AccountHandoff) {
	s.Handoff = nil
	s.Handoffs++
	update(&s.Seats, cmp.Or(handoff.Heir, handoff.Participant), func(seat *Seat) {
		seat.startAfresh()
		seat.Account, seat.Home = handoff.To.Account, handoff.Home
		if handoff.IntentMissing {
			seat.Packets = seat.Packets[:min(len(seat.Packets), keptPackets-1)] // It replaces the newest packet, so that the oldest, which says more, stays.
		}
		seat.Packets = appendKeeping(seat.Packets, seq, keptPackets)
		if handoff.Refused {
			seat.refuse(handoff.From.Account)
		}
	})
}
