package rules

import "autodev/shared/protocol"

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
		s.Talk, s.Waits, s.Claim = 0, 0, nil
		s.summon(delivery.For, seq, RuleDelivery)
	}
}

// applyWorked counts what a turn did outside the checkout as a change to it.
func (s *State) applyWorked() {
	s.Talk = 0
	if s.Work.Carry == "" {
		s.Work.Carry = protocol.CreditFiles
	}
}

// Resting reports whether the last move was a wait, and nothing since has called for a turn.
func (s *State) Resting() bool { return s.Waits > 0 && s.Gate == nil && s.Question == nil }
