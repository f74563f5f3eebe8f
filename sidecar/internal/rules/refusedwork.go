package rules

import (
	"slices"

	"autodev/shared/protocol"
)

// RefusedWorkMayMove is the no-rotation rule: work that a provider has refused
// never moves to another subscription of that provider, which would get round its
// usage limit. Single runs, lanes, the lead and reviews all ask here.
func RefusedWorkMayMove(refusedBy protocol.Provider, to protocol.Capacity) bool {
	return to.Provider != refusedBy || to.Metered
}

// AccountsToMoveTo lists the accounts of the pool that a seat's work may move to
// from own. A refusal counts until the account that refused is seen to have room again.
func (s *State) AccountsToMoveTo(seat string, own protocol.Capacity, pool []protocol.Capacity) []protocol.Capacity {
	refused := slices.DeleteFunc(slices.Clone(pool), func(c protocol.Capacity) bool {
		hasRefused := slices.Contains(s.Seats[seat].RefusedOn, c.Account) || c.Account == own.Account && s.isRefused(own)
		recovered := c.Bar == "" && (c.Level == protocol.LevelOK || c.Level == protocol.LevelLow)
		return !hasRefused || recovered
	})
	return slices.DeleteFunc(slices.Clone(pool), func(to protocol.Capacity) bool {
		forbids := func(by protocol.Capacity) bool {
			return by.Account != to.Account && !RefusedWorkMayMove(by.Provider, to)
		}
		return to.Account == own.Account || s.bothInOutage(own.Account, to.Account) || slices.ContainsFunc(refused, forbids)
	})
}

// bothInOutage keeps work from changing hands at every retry while the network is down.
func (s *State) bothInOutage(own, other string) bool {
	theirs := s.lostBefore(other, protocol.LostToOutage)
	ours := s.lostBefore(own, protocol.LostToOutage)
	return theirs > 0 && ours > 0 && ours <= theirs+outageRetries
}

func (s *State) isRefused(c protocol.Capacity) bool {
	return c.Bar == protocol.BarRefused || s.Streak(c).Refuses()
}
