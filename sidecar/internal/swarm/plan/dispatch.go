package plan

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
)

// load counts the lanes that are running.
type load struct {
	all      int
	hosts    map[string]int
	accounts map[accountID]int
}

func (s *State) load() load {
	l := load{hosts: map[string]int{}, accounts: map[accountID]int{}}
	for _, t := range s.Running() {
		l.all++
		l.hosts[t.Lane.Host]++
		l.accounts[t.Lane.accountID()]++
	}
	return l
}

// ready lists the tasks that lack only an account. Those that have begun come
// first, then the long ones, which get the accounts with most room.
func (s *State) ready() []*Task {
	tasks := where(s.Tasks, func(t *Task) bool { return !t.Running && s.workable(t) })
	slices.SortStableFunc(tasks, func(a, b *Task) int {
		return cmp.Or(firstIf(a.Lane.Attempt > 0, b.Lane.Attempt > 0), firstIf(a.Long, b.Long))
	})
	return tasks
}

// permittedAccounts lists the accounts that the task may ever run on, spent or not.
func (s *State) permittedAccounts(t *Task, now time.Time) []accountOffer {
	all := slices.DeleteFunc(s.accountsAt(now, t.refusals), func(offer accountOffer) bool {
		return s.reservedForLead(offer.accountID()) || t.Repo != "" && !slices.Contains(offer.host.Repos, t.Repo)
	})
	if s.Team.Config.ShareLeadAccount {
		return all
	}
	deputy := s.deputy(now)
	isDeputys := func(offer accountOffer) bool { return deputy != nil && offer.accountID() == accountOf(*deputy) }
	// The deputy's account is kept free, unless no other can take the task.
	if len(all) > 1 && !slices.ContainsFunc(all, func(offer accountOffer) bool { return offer.usable() && !isDeputys(offer) }) {
		return all
	}
	return slices.DeleteFunc(all, isDeputys)
}

// freeAccounts lists the accounts that the task could take now, best first.
func (s *State) freeAccounts(t *Task, now time.Time, l load, unlike protocol.Provider) []accountOffer {
	all := slices.DeleteFunc(s.permittedAccounts(t, now), func(offer accountOffer) bool { return !offer.usable() })
	// A task waits for a good account that is busy, rather than start on a poor one.
	all = preferring(all, func(offer accountOffer) bool { return !offer.critical() })
	all = preferring(all, func(offer accountOffer) bool { return !t.Long || offer.Headroom != nil })
	share := s.Team.Config.ShareLeadAccount
	all = ranked(slices.DeleteFunc(all, func(offer accountOffer) bool { return !share && l.accounts[offer.accountID()] >= offer.Slots }), unlike)
	// Accounts with room fill evenly, since a reading lags behind the lanes that spend it.
	crowd := func(offer accountOffer) int {
		if offer.Level == protocol.LevelOK {
			return l.accounts[offer.accountID()]
		}
		return l.all + l.accounts[offer.accountID()]
	}
	slices.SortStableFunc(all, func(a, b accountOffer) int { return cmp.Compare(crowd(a), crowd(b)) })
	return all
}

// places lists the accounts to launch a task on, best first. A task that has run before prefers
// its last machine, which has its worktree, and its last account, which has its session.
func (s *State) places(t *Task, now time.Time, l load) []accountOffer {
	all := slices.DeleteFunc(s.freeAccounts(t, now, l, ""), func(offer accountOffer) bool {
		return offer.host.Lanes > 0 && l.hosts[offer.host.Name] >= offer.host.Lanes
	})
	all = preferring(all, func(offer accountOffer) bool { return offer.host.Name == t.Lane.Host })
	return preferring(all, func(offer accountOffer) bool { return offer.accountID() == t.Lane.accountID() })
}

// nextDispatch is the one launch that is due in the whole swarm, and its host.
func (s *State) nextDispatch(now time.Time) (host string, dispatch *protocol.Dispatch) {
	l := s.load()
	if s.halted() || l.all >= s.Team.Config.MaxLanes {
		return "", nil
	}
	type need struct {
		repo string
		long bool
	}
	unplaced := map[need]bool{} // spares a long queue the same search for each task
	for _, t := range s.ready() {
		if unplaced[need{t.Repo, t.Long}] && t.refusals == nil {
			continue
		}
		if offers := s.places(t, now, l); len(offers) > 0 {
			return offers[0].host.Name, &protocol.Dispatch{Task: t.ID, Account: offers[0].Account}
		}
		if t.refusals == nil {
			unplaced[need{t.Repo, t.Long}] = true
		}
	}
	return "", nil
}

func (s *State) admitDispatch(a *protocol.Act) error {
	if host, due := s.nextDispatch(a.TS.Time); due == nil || host != a.Host || *due != *a.Dispatch {
		return fmt.Errorf("the launch of %s on %s is no longer due", a.Dispatch.Task, a.Dispatch.Account)
	}
	return nil
}

func (s *State) applyDispatch(a protocol.Act) {
	t, account := s.byID[a.Dispatch.Task], s.account(accountID{a.Host, a.Dispatch.Account})
	next := Lane{Attempt: t.Lane.Attempt + 1, Host: a.Host, Account: account.Account, Provider: account.Provider, launched: a.Seq}
	next.Moved = s.moved(t, next)
	t.Running, t.Lane = true, next
	s.withdrawShortage()
	on := "@" + account.Account
	if len(s.Hosts) > 1 {
		on = a.Host + on
	}
	s.mark(protocol.MarkLaunch, t.ID, "launched on %s", on)
}

// moved is the handoff to record if a task's next launch is on another account. It is nil
// for a move to another machine, which has no checkout to compare a packet with.
func (s *State) moved(t *Task, next Lane) *protocol.AccountHandoff {
	last := t.Lane
	if last.Moved != nil {
		last.Account, last.Provider = last.Moved.From.Account, last.Moved.From.Provider
	}
	if last.Host != next.Host || last.Account == next.Account {
		return nil
	}
	reason, why := protocol.ReasonCapacityLow, "was not free for it to go on"
	if left := find(s.accountsAt(s.TS.Time, t.refusals), last.accountID()); left.Bar == protocol.BarRefused {
		reason, why = protocol.ReasonUsageLimit, "hit its usage limit"
	} else if left.Bar != "" || left.critical() {
		reason, why = protocol.ReasonCapacityCritical, "cannot go on"
	}
	return &protocol.AccountHandoff{
		From: s.Side(last.Host, last.Account, last.Provider), To: s.Side(next.Host, next.Account, next.Provider),
		Reason: reason, Why: "@" + last.Account + " " + why,
	}
}

// Side is an account as one end of a handoff.
func (s *State) Side(host, account string, provider protocol.Provider) protocol.HandoffSide {
	return protocol.HandoffSide{Account: account, Provider: provider, Capacity: s.capacityLine(accountID{host, account})}
}

// Successors lists the accounts on its host that a running lane may hand off to, best first.
func (s *State) Successors(task string, now time.Time) []string {
	t := s.byID[task]
	if t == nil || !t.Running {
		return nil
	}
	var names []string
	for _, offer := range s.freeAccounts(t, s.clock(now), s.load(), t.Lane.Provider) {
		if offer.host.Name == t.Lane.Host && offer.Account != t.Lane.Account && !offer.critical() {
			names = append(names, offer.Account)
		}
	}
	return names
}

// Executor is who a lane runs as on an account. Its Role is empty if the team
// has no writer for the provider, and the default builder's is wanted.
func (s *State) Executor(provider protocol.Provider, account string) protocol.Participant {
	builder := protocol.Participant{Name: "builder", Provider: provider, Writes: true, Account: account}
	for _, p := range s.Team.Participants {
		switch {
		case p.Provider != provider:
		case p.Writes && !p.Lead:
			p.Account = account
			return p
		case builder.Command == nil:
			builder.Command = p.Command
		}
	}
	return builder
}
