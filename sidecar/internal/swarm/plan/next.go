package plan

import (
	"slices"
	"time"

	"autodev/shared/protocol"
)

// Due returns the next act that this host owes the swarm, ready to admit.
// The first claim is due on any host, so a worker joins only once there is a lead.
func (s *State) Due(host string, now time.Time) (protocol.Act, bool) {
	now = protocol.At(s.clock(now)).Time
	act := protocol.Act{From: protocol.System, Host: host, TS: protocol.At(now)}
	if s.Host(host) == nil {
		return act, false
	}
	if next := s.dueSuccession(host, now); next != nil {
		act.Succession = next
		return act, next.To.Host == host
	}
	if act.Successor = s.dueSuccessor(now); act.Successor != nil {
		return act, true
	}
	if i := slices.IndexFunc(s.Asks, func(ask protocol.OpenAsk) bool { return !ask.Expires.After(now) }); i >= 0 {
		act.Expire = s.Asks[i].ID
		return act, true
	}
	if on, dispatch := s.nextDispatch(now); dispatch != nil {
		act.Dispatch = dispatch
		return act, on == host
	}
	if status := s.Status(now); status.Cause == protocol.CauseCapacity {
		act.Escalate = &protocol.Escalation{Class: protocol.ClassCapacity, Text: status.Reason}
		return act, !slices.ContainsFunc(s.escalations, isShortage)
	}
	return act, false
}

// Alarm is when time alone next changes what is due; zero if it never does.
func (s *State) Alarm(now time.Time) time.Time {
	now = s.clock(now)
	var first time.Time
	consider := func(t time.Time) {
		if t.After(now) {
			first = protocol.Earliest(first, t)
		}
	}
	for _, ask := range s.Asks {
		consider(ask.Expires.Time)
	}
	for _, offer := range s.accountsAt(now, nil) {
		consider(offer.ResetsAt.Time)
	}
	for _, t := range s.Tasks {
		for _, refusal := range t.refusals {
			consider(refusal.until)
		}
	}
	if s.Lead != nil {
		for _, refusal := range s.Lead.refusals {
			consider(refusal.until)
		}
		for _, offer := range s.leadAccounts(now) {
			consider(offer.ResetsAt.Time)
		}
	}
	return first
}

// Work is all that one host should be running. Whatever else it runs has been
// fenced, and it ends that at once.
type Work struct {
	Epoch int
	// Lead is nil unless the lead is here and can speak. Each epoch is a fresh session.
	Lead *protocol.Epoch
	// Reserved is the account that the lead has to itself, if it is here.
	Reserved string
	// Handover is set if the lead is to write its packet; append it then, with the packet.
	Handover *protocol.Succession
	Lanes    []Assignment
	Merges   []Merge
	// Gates are the queued tasks whose MergeAction needs a Ruling from the
	// config, or else an Escalate. Both are from "system".
	Gates []string
	// Pulls are the tasks whose pull request is open; append PullEnd once it is not.
	Pulls []string
}

// Assignment is a lane that a host runs.
type Assignment struct {
	Task protocol.Task
	Lane
	// Stop means that it takes no further turn: once the one in flight has ended, append Exit.
	Stop bool
}

// Assignment reports false unless the task has an executor on this host.
func (s *State) Assignment(host, task string) (Assignment, bool) {
	t := s.byID[task]
	if !t.Running || t.Lane.Host != host {
		return Assignment{}, false
	}
	return Assignment{Task: t.Task, Lane: t.Lane, Stop: s.halted() || s.reservedForLead(t.Lane.accountID()) || !s.workable(t)}, true
}

// Work says what a host should be running.
func (s *State) Work(host string, now time.Time) Work {
	now = s.clock(now)
	work := Work{Epoch: s.Epoch()}
	for _, t := range s.Tasks {
		if lane, here := s.Assignment(host, t.ID); here {
			work.Lanes = append(work.Lanes, lane)
		}
	}
	if s.halted() || s.Host(host) == nil {
		return work
	}
	work.Merges = slices.DeleteFunc(s.Merges(), func(m Merge) bool { return m.Host != host })
	if s.Lead.Host != host {
		return work
	}
	if s.reservedForLead(accountOf(s.Lead.Seat)) {
		work.Reserved = s.Lead.Account
	}
	// A lead on a lane's account starts once that lane has left it.
	crowded := slices.ContainsFunc(work.Lanes, func(lane Assignment) bool { return s.reservedForLead(lane.accountID()) })
	if s.whyLeadCannotSpeak(now) == "" && !crowded {
		work.Lead, work.Handover = new(s.LastEpoch()), s.dueHandover(now)
	}
	for _, t := range s.Tasks {
		switch {
		case t.phase == queued && s.gated(t.ID) && s.parkedBy(t.ID) == nil:
			work.Gates = append(work.Gates, t.ID)
		case t.phase == pulled:
			work.Pulls = append(work.Pulls, t.ID)
		}
	}
	return work
}
