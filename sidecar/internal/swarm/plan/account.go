package plan

import (
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/rules"
)

// accountID is an account on a host. Two machines' accounts differ even if their names do not.
type accountID struct{ host, account string }

func (l Lane) accountID() accountID          { return accountID{l.Host, l.Account} }
func accountOf(seat protocol.Seat) accountID { return accountID{seat.Host, seat.Account} }

// refusals holds, for each provider that refused a piece of work, when it may be asked again.
type refusals map[protocol.Provider]time.Time

func (r refusals) with(provider protocol.Provider, until time.Time) refusals {
	if r == nil {
		r = refusals{}
	}
	r[provider] = until
	return r
}

// barsUntil is when the work may next move to an account; zero if no refusal keeps it away.
func (r refusals) barsUntil(to protocol.Capacity) time.Time {
	for provider, until := range r {
		if !rules.RefusedWorkMayMove(provider, to) {
			return until
		}
	}
	return time.Time{}
}

// accountOffer is an account that a host offers, as one piece of work sees it at one moment.
type accountOffer struct {
	host *Host
	*protocol.OfferedAccount
}

func (offer accountOffer) accountID() accountID { return accountID{offer.host.Name, offer.Account} }
func (offer accountOffer) critical() bool       { return offer.Level == protocol.LevelCritical }

// usable reports whether work may start on it, if this swarm leaves it a slot.
func (offer accountOffer) usable() bool { return offer.Bar == "" && offer.Slots > 0 }

func (h *Host) account(name string) *protocol.OfferedAccount {
	if h == nil {
		return nil
	}
	if i := slices.IndexFunc(h.Accounts, func(a protocol.OfferedAccount) bool { return a.Account == name }); i >= 0 {
		return &h.Accounts[i]
	}
	return nil
}

// accountsAt lists every host's accounts. One whose reset has passed is unknown
// until it is read again, and one that refused work may not move to is barred.
func (s *State) accountsAt(now time.Time, refused refusals) []accountOffer {
	all := make([]accountOffer, 0, 4*len(s.Hosts))
	for _, host := range s.Hosts {
		for i := range host.Accounts {
			a := &host.Accounts[i]
			if !a.ResetsAt.IsZero() && !a.ResetsAt.After(now) && a.Bar != protocol.BarLogin {
				a = new(*a)
				a.Bar, a.Level, a.Headroom, a.ResetsAt = "", protocol.LevelUnknown, nil, protocol.Time{}
			}
			if until := refused.barsUntil(a.Capacity); until.After(now) && (a.Bar == "" || !a.ResetsAt.IsZero() && until.After(a.ResetsAt.Time)) {
				a = new(*a)
				a.Bar, a.ResetsAt = protocol.BarRefused, protocol.At(until)
			}
			all = append(all, accountOffer{host, a})
		}
	}
	return all
}

// find returns a barred account for one that is not on offer.
func find(all []accountOffer, at accountID) (accountOffer, bool) {
	if i := slices.IndexFunc(all, func(offer accountOffer) bool { return offer.accountID() == at }); i >= 0 {
		return all[i], true
	}
	return accountOffer{OfferedAccount: &protocol.OfferedAccount{Capacity: protocol.Capacity{Bar: protocol.BarLogin}}}, false
}

// ranked orders accounts as a pick does, with the spent ones last.
func ranked(all []accountOffer, unlike protocol.Provider) []accountOffer {
	order := capacity.Order(unlike)
	slices.SortStableFunc(all, func(a, b accountOffer) int {
		if a.usable() != b.usable() {
			return firstIf(a.usable(), b.usable())
		}
		return order(a.Capacity, b.Capacity)
	})
	return all
}

// firstIf compares so that true sorts first.
func firstIf(a, b bool) int { return capacity.FalseFirst(b, a) }

// preferring keeps the accounts that are good, unless none is.
func preferring(all []accountOffer, good func(accountOffer) bool) []accountOffer {
	if !slices.ContainsFunc(all, good) {
		return all
	}
	return slices.DeleteFunc(all, func(offer accountOffer) bool { return !good(offer) })
}

// markRefused bars an account whose provider refused a turn, ahead of its host's next offer.
func (s *State) markRefused(at accountID, until protocol.Time) {
	if a := s.host(at.host).account(at.account); a != nil {
		a.Bar, a.ResetsAt = protocol.BarRefused, until
	}
}

func (s *State) capacityLine(at accountID) string {
	if a := s.host(at.host).account(at.account); a != nil && a.Line != "" {
		return a.Line
	}
	return "capacity=unknown @" + at.account
}

// reservedForLead reports whether lanes must keep off the account because the lead has it.
func (s *State) reservedForLead(at accountID) bool {
	return s.Lead != nil && !s.Team.Config.ShareLeadAccount && at == accountOf(s.Lead.Seat)
}
