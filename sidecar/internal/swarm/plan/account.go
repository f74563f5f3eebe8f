package plan

import (
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
)

// berth is an account on a host. Two machines' accounts differ even if their names do not.
type berth struct{ host, account string }

func (l Lane) berth() berth            { return berth{l.Host, l.Account} }
func berthOf(seat protocol.Seat) berth { return berth{seat.Host, seat.Account} }

// refusals holds, for each provider that refused a piece of work, when it may be asked again.
type refusals map[protocol.Provider]time.Time

func (r refusals) with(provider protocol.Provider, until time.Time) refusals {
	if r == nil {
		r = refusals{}
	}
	r[provider] = until
	return r
}

// funds is an offered account at one moment, for one piece of work.
type funds struct {
	host *Host
	*protocol.OfferedAccount
}

func (f funds) berth() berth   { return berth{f.host.Name, f.Account} }
func (f funds) critical() bool { return f.Level == protocol.LevelCritical }

// usable reports whether work may start on it, if this swarm leaves it a slot.
func (f funds) usable() bool { return f.Bar == "" && f.Slots > 0 }

func (h *Host) account(name string) *protocol.OfferedAccount {
	if h == nil {
		return nil
	}
	if i := slices.IndexFunc(h.Accounts, func(a protocol.OfferedAccount) bool { return a.Account == name }); i >= 0 {
		return &h.Accounts[i]
	}
	return nil
}

// fundsAt lists every host's accounts. One whose reset has passed is unknown
// until it is read again, and one that the work may not rotate to is barred.
func (s *State) fundsAt(now time.Time, refused refusals) []funds {
	all := make([]funds, 0, 4*len(s.Hosts))
	for _, host := range s.Hosts {
		for i := range host.Accounts {
			a := &host.Accounts[i]
			if !a.ResetsAt.IsZero() && !a.ResetsAt.After(now) && a.Bar != protocol.BarLogin {
				a = new(*a)
				a.Bar, a.Level, a.Headroom, a.ResetsAt = "", protocol.LevelUnknown, nil, protocol.Time{}
			}
			if until := refused[a.Provider]; until.After(now) && !a.Metered && (a.Bar == "" || !a.ResetsAt.IsZero() && until.After(a.ResetsAt.Time)) {
				a = new(*a)
				a.Bar, a.ResetsAt = protocol.BarRefused, protocol.At(until)
			}
			all = append(all, funds{host, a})
		}
	}
	return all
}

// find returns a barred account for one that is not on offer.
func find(all []funds, at berth) (funds, bool) {
	if i := slices.IndexFunc(all, func(f funds) bool { return f.berth() == at }); i >= 0 {
		return all[i], true
	}
	return funds{OfferedAccount: &protocol.OfferedAccount{Capacity: protocol.Capacity{Bar: protocol.BarLogin}}}, false
}

// ranked orders accounts as a pick does, with the spent ones last.
func ranked(all []funds, unlike protocol.Provider) []funds {
	order := capacity.Order(unlike)
	slices.SortStableFunc(all, func(a, b funds) int {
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
func preferring(all []funds, good func(funds) bool) []funds {
	if !slices.ContainsFunc(all, good) {
		return all
	}
	return slices.DeleteFunc(all, func(f funds) bool { return !good(f) })
}

// spend bars an account whose provider refused a turn, ahead of its host's next offer.
func (s *State) spend(at berth, until protocol.Time) {
	if a := s.host(at.host).account(at.account); a != nil {
		a.Bar, a.ResetsAt = protocol.BarRefused, until
	}
}

func (s *State) capacityLine(at berth) string {
	if a := s.host(at.host).account(at.account); a != nil && a.Line != "" {
		return a.Line
	}
	return "capacity=unknown @" + at.account
}

// isLeads reports whether lanes must keep off the account because the lead has it.
func (s *State) isLeads(at berth) bool {
	return s.Lead != nil && !s.Team.Config.ShareLeadAccount && at == berthOf(s.Lead.Seat)
}
