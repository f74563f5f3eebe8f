package plan

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// clock keeps time from going back when hosts' clocks differ.
func (s *State) clock(now time.Time) time.Time {
	if now.Before(s.TS.Time) {
		return s.TS.Time
	}
	return now
}

func (s *State) admitTeam(a *protocol.Act) error {
	if _, led := a.Team.Leader(); !led {
		return errors.New("a swarm needs a participant with `lead: true`; `autodev run --swarm` sets one up")
	}
	return nil
}

func (s *State) applyTeam(a protocol.Act) {
	// What passed the old checks and review has not passed the new. More money changes neither, and reviews cost some.
	was := s.Team
	if was.Config.MaxCostUSD = a.Team.Config.MaxCostUSD; !reflect.DeepEqual(was, *a.Team) {
		s.restartMerges()
	}
	s.sole = nil
	for _, t := range s.Tasks {
		if t.phase == blocked && !t.Dropped {
			t.phase = open
			s.tell(t.ID, "The user has confirmed a change to the team or its config, which may have freed your task. Try again.")
		}
	}
	s.Team = *a.Team
	s.withdrawShortage()
}

// applyResume gives failed leads another try, and restarts the asks' timeouts, when the user starts the run.
func (s *State) applyResume(protocol.Act) {
	s.failedLeads, s.released = nil, false
	s.withdrawShortage()
	if s.Lead != nil {
		s.Lead.down, s.Lead.missed = "", 0
	}
	for i := range s.Asks {
		s.Asks[i].Expires = s.askExpiry()
	}
}

func (s *State) applyOffer(a protocol.Act) {
	host := s.Host(a.Host)
	if host == nil {
		host = &Host{Name: a.Host}
		s.Hosts = append(s.Hosts, host)
	}
	for _, account := range a.Offer.Accounts {
		if was := s.account(accountID{a.Host, account.Account}); was != nil && was.Level != account.Level {
			s.mark(protocol.MarkCapacity, "", "%s", account.Line)
		}
	}
	host.Offer = *a.Offer
}

func (s *State) admitLost(a *protocol.Act) error {
	if s.Host(a.Lost) == nil {
		return fmt.Errorf("the machine %q is not in the swarm", a.Lost)
	}
	return nil
}

func (s *State) applyLost(a protocol.Act) {
	s.Hosts = slices.DeleteFunc(s.Hosts, func(h *Host) bool { return h.Name == a.Lost })
	for _, t := range s.beingChecked(a.Lost) {
		t.merge.awaitChecks()
	}
	for _, t := range s.Tasks {
		if t.Running && t.Lane.Host == a.Lost {
			t.Running = false
			s.mark(protocol.MarkExit, t.ID, "%s was lost", a.Lost)
		}
	}
}

type spending struct {
	host string
	protocol.ThreadSpend
}

func (s *State) spentAt(host, thread string) int {
	return slices.IndexFunc(s.spent, func(old spending) bool { return old.host == host && old.Thread == thread })
}

// Lacks reports whether a thread on a host has spent more than the log says.
func (s *State) Lacks(host string, spent protocol.ThreadSpend) bool {
	var known protocol.Spend
	if i := s.spentAt(host, spent.Thread); i >= 0 {
		known = s.spent[i].Spend
	}
	return spent.Spend != known && spent.Spend.Turns >= known.Turns && spent.Spend.CostUSD >= known.CostUSD
}

func (s *State) applySpent(a protocol.Act) {
	if i := s.spentAt(a.Host, a.Spent.Thread); i < 0 {
		s.spent = append(s.spent, spending{a.Host, *a.Spent})
	} else if s.Lacks(a.Host, *a.Spent) {
		s.spent[i].Spend = a.Spent.Spend
	}
}

// Costs is what each thread on a host has spent, and under "", all on the others.
func (s *State) Costs(host string) map[string]float64 {
	costs := map[string]float64{}
	for _, spent := range s.spent {
		if spent.host != host {
			spent.Thread = ""
		}
		costs[spent.Thread] += spent.Spend.CostUSD
	}
	return costs
}

// Spend is what every thread on every host has spent.
func (s *State) Spend() protocol.Spend {
	var total protocol.Spend
	for _, thread := range s.spent {
		total = total.Plus(thread.Spend)
	}
	return total
}

func (s *State) budget() rules.Budget {
	return rules.Budget{SpentUSD: s.Spend().CostUSD, MaxUSD: s.Team.Config.MaxCostUSD}
}

// halted reports whether no lane and no merge may go on.
func (s *State) halted() bool { return s.Lead == nil || s.budget().Spent() }
