package plan

import (
	"cmp"
	"slices"
	"time"

	"autodev/shared/protocol"
)

// Succession lists who would lead next, in order. It is the config's list;
// else the named successor, the other participants, the spare accounts and the
// lanes in launch order, with those on other machines last.
func (s *State) Succession(now time.Time) []protocol.Seat {
	if s.Lead == nil {
		return nil
	}
	seats := s.seats(s.clock(now))
	if names := s.Team.Config.Succession; len(names) > 0 {
		rank := func(seat protocol.Seat) int {
			return slices.IndexFunc(names, func(name string) bool { return address(name) == address(seat.Name) || name == "@"+seat.Account })
		}
		seats = slices.DeleteFunc(seats, func(seat protocol.Seat) bool { return rank(seat) < 0 })
		slices.SortStableFunc(seats, func(a, b protocol.Seat) int { return rank(a) - rank(b) })
	}
	if named := s.Lead.successor; named != nil {
		seats = slices.Insert(slices.DeleteFunc(seats, func(seat protocol.Seat) bool { return seat == *named }), 0, *named)
	}
	return seats
}

// seats lists everyone but the lead who could lead.
func (s *State) seats(now time.Time) []protocol.Seat {
	all := ranked(s.accountsAt(now, nil), s.Lead.Provider)
	members, lanes := make([]protocol.Seat, 0, len(all)), []protocol.Seat(nil)
	for _, p := range s.Team.Participants {
		for _, offer := range all {
			if offer.Account == p.AccountName() {
				members = append(members, offer.seat(p.Name))
			}
		}
	}
	running := s.Running()
	slices.SortFunc(running, func(a, b *Task) int { return int(a.Lane.launched - b.Lane.launched) })
	for _, t := range running {
		lanes = append(lanes, protocol.Seat{Name: t.ID, Host: t.Lane.Host, Account: t.Lane.Account, Provider: t.Lane.Provider})
	}
	for _, offer := range all {
		takes := func(seat protocol.Seat) bool { return accountOf(seat) == offer.accountID() }
		if !takes(s.Lead.Seat) && !slices.ContainsFunc(members, takes) && !slices.ContainsFunc(lanes, takes) {
			members = append(members, offer.seat("@"+offer.Account))
		}
	}
	seats := slices.DeleteFunc(append(members, lanes...), func(seat protocol.Seat) bool { return seat == s.Lead.Seat })
	slices.SortStableFunc(seats, func(a, b protocol.Seat) int { return firstIf(a.Host == s.Lead.Host, b.Host == s.Lead.Host) })
	return seats
}

// canLead reports whether a seat could speak as the lead, given the lead's accounts.
func (s *State) canLead(seat protocol.Seat, all []accountOffer) bool {
	return find(all, accountOf(seat)).usable() && !slices.Contains(s.failedLeads, seat)
}

// firstAble is the first in the succession list that can lead, and whose account is wanted; nil if there is none.
func (s *State) firstAble(now time.Time, wanted func(accountOffer) bool) *protocol.Seat {
	if s.Lead == nil {
		return nil
	}
	all := s.leadAccounts(now)
	for _, seat := range s.Succession(now) {
		if s.canLead(seat, all) && wanted(find(all, accountOf(seat))) {
			return &seat
		}
	}
	return nil
}

// deputy is who the lead would hand over to: the first on another account with room.
func (s *State) deputy(now time.Time) *protocol.Seat {
	return s.firstAble(now, func(offer accountOffer) bool { return !offer.critical() && offer.accountID() != accountOf(s.Lead.Seat) })
}

// heir is who takes over: the first with room, or else the first that can speak at all.
func (s *State) heir(now time.Time) *protocol.Seat {
	roomy := s.firstAble(now, func(offer accountOffer) bool { return !offer.critical() })
	return cmp.Or(roomy, s.firstAble(now, accountOffer.usable))
}

// Speaker is who a seat leads as: its own provider's settings, with the lead's role.
func (s *State) Speaker(seat protocol.Seat) protocol.Participant {
	leader, _ := s.Team.Leader()
	p, member := s.Team.Participant(seat.Name)
	if !member || p.Provider != seat.Provider {
		if p = leader; p.Provider != seat.Provider {
			p = s.Executor(seat.Provider, seat.Account)
		}
	}
	p.Account, p.Role, p.Writes, p.Lead = seat.Account, leader.Role, leader.Writes, true
	return p
}
