package plan

import (
	"cmp"
	"maps"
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

// refusals holds the last refusal of a piece of work by each provider.
type refusals map[protocol.Provider]refusal

type refusal struct {
	by    accountID
	until time.Time
	// retriedAt is the account's at the time. A later one means that the user wants it tried again.
	retriedAt time.Time
}

// refusedBy is a copy of r with the refusal of one more account.
func (s *State) refusedBy(r refusals, by accountID, provider protocol.Provider, until protocol.Time) refusals {
	latest := refusal{by: by, until: until.Time}
	if a := s.account(by); a != nil {
		latest.retriedAt = a.RetriedAt.Time
	}
	all := refusals{}
	maps.Copy(all, r)
	all[provider] = latest
	return all
}

// barsUntil is when the work may next move to an account; zero if no refusal keeps it away.
func (r refusals) barsUntil(host string, to protocol.Capacity) time.Time {
	for provider, refusal := range r {
		retried := refusal.by == accountID{host, to.Account} && to.RetriedAt.After(refusal.retriedAt)
		if !retried && !rules.RefusedWorkMayMove(provider, to) {
			return refusal.until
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

func (offer accountOffer) seat(name string) protocol.Seat {
	return protocol.Seat{Name: name, Host: offer.host.Name, Account: offer.Account, Provider: offer.Provider}
}

// Offered lists a host's accounts; none if it is not alive.
func (s *State) Offered(host string) []protocol.OfferedAccount {
	if h := s.Host(host); h != nil {
		return h.Accounts
	}
	return nil
}

// account is nil for one that is not on offer.
func (s *State) account(at accountID) *protocol.OfferedAccount {
	all := s.Offered(at.host)
	if i := slices.IndexFunc(all, func(a protocol.OfferedAccount) bool { return a.Account == at.account }); i >= 0 {
		return &all[i]
	}
	return nil
}

// ModelsOn lists the models that may run on an account, the lanes' first.
func (s *State) ModelsOn(account protocol.Account) []string {
	models := []string{s.Executor(account.Provider, account.Name).Model}
	for _, p := range s.Team.Participants {
		if p.Provider == account.Provider && !slices.Contains(models, p.Model) {
			models = append(models, p.Model)
		}
	}
	return models
}

// accountsAt is accountsFor a lane.
func (s *State) accountsAt(now time.Time, refused refusals) []accountOffer {
	return s.accountsFor(now, refused, func(_ string, lanes protocol.Capacity) string { return lanes.Model })
}

// leadAccounts is accountsFor the lead, which may have another model than the lanes.
func (s *State) leadAccounts(now time.Time) []accountOffer {
	return s.accountsFor(now, s.Lead.refusals, func(host string, c protocol.Capacity) string {
		seat := protocol.Seat{Host: host, Account: c.Account, Provider: c.Provider}
		if accountOf(seat) == accountOf(s.Lead.Seat) {
			seat = s.Lead.Seat
		} else if i := slices.IndexFunc(s.Team.Participants, func(p protocol.Participant) bool { return p.AccountName() == c.Account }); i >= 0 {
			seat.Name = s.Team.Participants[i].Name
		}
		return s.Speaker(seat).Model
	})
}

// accountsFor lists every host's accounts, each for the model that the work would have there.
// One whose reset has passed is unknown until it is read again, and one that refused work may not move to is barred.
func (s *State) accountsFor(now time.Time, refused refusals, model func(host string, lanes protocol.Capacity) string) []accountOffer {
	all := make([]accountOffer, 0, 4*len(s.Hosts))
	for _, host := range s.Hosts {
		for i := range host.Accounts {
			a := &host.Accounts[i]
			if len(a.Models) > 0 {
				a = &protocol.OfferedAccount{Capacity: *a.For(model(host.Name, a.Capacity)), Slots: a.Slots}
			}
			if !a.ResetsAt.IsZero() && !a.ResetsAt.After(now) && a.Bar != protocol.BarLogin {
				a = new(*a)
				a.Bar, a.Level, a.Headroom, a.ResetsAt = "", protocol.LevelUnknown, nil, protocol.Time{}
			}
			if until := refused.barsUntil(host.Name, a.Capacity); until.After(now) && (a.Bar == "" || !a.ResetsAt.IsZero() && until.After(a.ResetsAt.Time)) {
				a = new(*a)
				a.Bar, a.ResetsAt = protocol.BarRefused, protocol.At(until)
			}
			all = append(all, accountOffer{host, a})
		}
	}
	return all
}

// find returns a barred account for one that is not on offer.
func find(all []accountOffer, at accountID) accountOffer {
	if i := slices.IndexFunc(all, func(offer accountOffer) bool { return offer.accountID() == at }); i >= 0 {
		return all[i]
	}
	return accountOffer{OfferedAccount: &protocol.OfferedAccount{Capacity: protocol.Capacity{Bar: protocol.BarLogin}}}
}

// ranked orders accounts as a pick does, with the spent ones last.
func ranked(all []accountOffer, unlike protocol.Provider) []accountOffer {
	order := capacity.Order(unlike)
	slices.SortStableFunc(all, func(a, b accountOffer) int {
		return cmp.Or(firstIf(a.usable(), b.usable()), order(a.Capacity, b.Capacity))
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

// markRefused bars an account for a model that was refused a turn. Its host's next offer says if others are spent too.
func (s *State) markRefused(at accountID, model string, until protocol.Time) {
	if s.account(at) != nil {
		// The offer is shared with its act, and with copies of the state.
		s.Host(at.host).Accounts = slices.Clone(s.Offered(at.host))
		a := s.account(at)
		a.Models = slices.Clone(a.Models)
		c := a.For(model)
		c.Bar, c.ResetsAt = protocol.BarRefused, until
	}
}

func (s *State) capacityLine(at accountID) string {
	if a := s.account(at); a != nil && a.Line != "" {
		return a.Line
	}
	return "capacity=unknown @" + at.account
}

// reservedForLead reports whether lanes must keep off the account because the lead has it.
func (s *State) reservedForLead(at accountID) bool {
	return s.Lead != nil && !s.Team.Config.ShareLeadAccount && at == accountOf(s.Lead.Seat)
}
