package plan

import (
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

func newStatus(status protocol.Status, next, format string, args ...any) protocol.StatusChange {
	return protocol.StatusChange{Status: status, Next: next, Reason: fmt.Sprintf(format, args...)}
}

// Status is the run's status while the lead waits or cannot speak: whether the swarm can move, and if not, what it waits for.
//
//   - running: something moves, so the lead's wait has no timer and no cap.
//   - waiting: only the lead can move things, so its wait is an ordinary one.
//   - rate_limited: nothing moves before Until, or if that is zero, before another run frees an account.
//   - awaiting_user, paused, idle: the run stops. With CauseCapacity, the user is to be asked for another account.
func (s *State) Status(now time.Time) protocol.StatusChange {
	now = s.clock(now)
	switch {
	case len(s.Running()) > 0:
		return newStatus(protocol.Running, "", "Lanes are at work.")
	case s.Lead == nil:
		return newStatus(protocol.Idle, "autodev start", "Nobody leads the swarm.")
	case s.budget().Spent():
		stop, _ := s.budget().Over(now)
		return protocol.StatusChange(stop)
	case s.moving(now):
		return newStatus(protocol.Running, "", "The swarm is at work.")
	}
	if why := s.whyLeadCannotSpeak(now); why != "" {
		return s.leadWithoutHeir(why, now)
	}
	var leads, pulls []string
	for _, t := range s.Tasks {
		switch state := s.stateOf(t); state {
		case protocol.TaskDone, protocol.TaskBlocked:
			leads = append(leads, fmt.Sprintf("%s is %s", t.ID, state))
		case protocol.TaskPROpen:
			pulls = append(pulls, t.URL)
		}
	}
	asked := slices.DeleteFunc(s.Escalations(), isShortage)
	leadAsked := slices.ContainsFunc(asked, func(e protocol.OpenEscalation) bool { return e.Task == "" })
	switch ready := s.ready(); {
	case len(leads) > 0 && !leadAsked:
		return newStatus(protocol.Waiting, "", "The lead has to decide: %s.", list(leads))
	case len(ready) > 0:
		return s.tasksWithoutAccount(ready, now)
	case len(asked) > 0 && asked[0].Action != "":
		return newStatus(protocol.AwaitingUser, Remedy(asked[0]), "Nothing can move until you approve or deny: %s", words.Line(asked[0].Action))
	case len(asked) > 0:
		return newStatus(protocol.AwaitingUser, Remedy(asked[0]), "Nothing can move until you answer: %s", words.Line(asked[0].Text))
	case len(pulls) > 0:
		return newStatus(protocol.AwaitingUser, "autodev start", "Nothing can move until a pull request is merged: %s", list(pulls))
	}
	return newStatus(protocol.Waiting, "", "The plan has nothing left to do.")
}

// moving reports whether some host has something to do besides running lanes.
func (s *State) moving(now time.Time) bool {
	work := s.Work(s.Lead.Host, now)
	if work.Lead != nil && (s.Wakes(protocol.Lead) || work.Handover != nil) || s.Merging() || len(work.Gates) > 0 {
		return true
	}
	_, dispatch := s.nextDispatch(now)
	return dispatch != nil || s.dueSuccession(s.Lead.Host, now) != nil
}

// leadWithoutHeir is the status when the lead cannot speak and nobody can take over.
func (s *State) leadWithoutHeir(why string, now time.Time) protocol.StatusChange {
	seats := s.Succession(now)
	if s.Lead.down == "" {
		seats = append(seats, s.Lead.Seat)
	}
	all := where(s.leadAccounts(now), func(offer accountOffer) bool {
		return slices.ContainsFunc(seats, func(seat protocol.Seat) bool {
			return accountOf(seat) == offer.accountID() && !slices.Contains(s.failedLeads, seat)
		})
	})
	if s.Lead.down != "" && len(all) == 0 {
		stop := newStatus(protocol.Paused, "autodev start", "The lead stopped because %s, and nobody can take over.", why)
		stop.Cause = protocol.CauseSilence
		return stop
	}
	return s.awaitAccount(fmt.Sprintf("The lead cannot go on because %s, and nobody can take over.", why), all, now)
}

// tasksWithoutAccount is the status when tasks are ready and no account can take any.
func (s *State) tasksWithoutAccount(ready []*Task, now time.Time) protocol.StatusChange {
	var all []accountOffer
	for _, t := range ready {
		all = append(all, s.permittedAccounts(t, now)...)
	}
	what := fmt.Sprintf("No account has room for %s.", list(ids(ready)))
	if !s.Team.Config.ShareLeadAccount {
		what += ` Lanes keep off the lead's account and its deputy's, unless you set "shareLeadAccount": true in .autodev/config.json.`
	}
	return s.awaitAccount(what, all, now)
}

// awaitAccount sleeps until one of the accounts has room, or else asks the user for one.
func (s *State) awaitAccount(what string, accounts []accountOffer, now time.Time) protocol.StatusChange {
	var reset time.Time
	for _, offer := range accounts {
		if offer.Bar != "" {
			reset = protocol.Earliest(reset, offer.ResetsAt.Time)
		}
	}
	if !reset.IsZero() && reset.Sub(now).Hours() <= s.Team.Config.MaxLimitWaitHours {
		sleep := newStatus(protocol.RateLimited, "", "%s", what)
		sleep.Until = protocol.At(reset)
		return sleep
	}
	if slices.ContainsFunc(accounts, func(offer accountOffer) bool { return offer.Bar == "" && offer.Slots == 0 }) {
		return newStatus(protocol.RateLimited, "", "%s Other runs hold the accounts that have room, and this one goes on when one is free; `autodev capacity leases` says which.", what)
	}
	stop := newStatus(protocol.AwaitingUser, shortageRemedy, "%s To add an account, run `autodev accounts add` and name it in pool.", what)
	stop.Cause, stop.Until = protocol.CauseCapacity, protocol.At(reset)
	return stop
}
