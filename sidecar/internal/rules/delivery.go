package rules

import (
	"autodev/shared/protocol"
)

// RuleDelivery gives the turn to the participant that news from outside is for.
const RuleDelivery Rule = "delivery"

// keptDeliveries is how many unread deliveries a turn is shown; the thread has them all.
const keptDeliveries = 100

// Delivered is the post that brings news from outside.
func Delivered(text string, delivery protocol.Delivery) protocol.Post {
	post := systemPost(text)
	post.Delivery = &delivery
	return post
}

func (s *State) applyDelivery(seq int64, delivery protocol.Delivery) {
	s.Delivered = max(s.Delivered, delivery.Number)
	s.Deliveries = appendKeeping(s.Deliveries, seq, keptDeliveries)
	if delivery.For != "" {
		s.progressed()
		s.Waits, s.Claim = 0, nil
		update(&s.Members, delivery.For, func(m *Member) { m.Silent = 0 })
		s.summon(delivery.For, seq, RuleDelivery)
	}
}

// applyWorked counts what a turn did outside the checkout as a change to it.
func (s *State) applyWorked() {
	s.progressed()
	if s.Work.Carry == "" {
		s.Work.Carry = protocol.CreditFiles
	}
}

// Owes reports whether a participant has something to answer.
func (s *State) Owes(name string) bool { return s.placeOf(name) >= 0 }

// Resting reports whether the last move was a wait, and nothing since has called on a participant.
func (s *State) Resting(name string) bool { return s.Waits > 0 && s.Gate == nil && !s.Owes(name) }
