package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

var (
	news    = text.Pattern(`(?is)^(plan ready\b.*|PR open https?://\S+|handoff \S[^\n]*)$`)
	blocker = text.Pattern(`(?is)^blocked:?\s+(\w+)\W\s*(\S.*)$`)
)

func (s *State) admitReport(a *protocol.Act) error {
	a.Report = strings.TrimSpace(a.Report)
	if err := rules.CheckText(a.Report); err != nil || news().MatchString(a.Report) {
		return err
	}
	if strings.HasPrefix(strings.ToLower(a.Report), "done") {
		return errors.New("post done instead; AutoDev reports it to the lead once your checks pass")
	}
	words := blocker().FindStringSubmatch(a.Report)
	if words == nil {
		return errors.New(`a report is "plan ready", "PR open <url>", "blocked <class> <what it needs>" or "handoff <packet path>"; for anything else use notify or ask`)
	}
	if t := s.byID[a.From]; t.phase != open {
		return fmt.Errorf("%s is already %s; post wait", t.ID, s.stateOf(t))
	}
	_, err := classOf(words[1])
	return err
}

func (s *State) applyReport(a protocol.Act) {
	t := s.byID[a.From]
	if words := blocker().FindStringSubmatch(a.Report); words != nil {
		class, _ := classOf(words[1])
		s.block(t, class, words[2])
		return
	}
	s.report(t, a.Report, false)
}

// report tells the lead, and wakes it only if there is something to decide.
func (s *State) report(t *Task, text string, wakes bool) {
	s.send(protocol.Message{
		Kind: protocol.MessageReport, From: t.ID, Wakes: wakes,
		Letter: protocol.Letter{To: protocol.Lead, Text: text + "\n" + s.capacityLine(t.Lane.accountID())},
	})
}

func (s *State) block(t *Task, class protocol.Class, needs string) {
	t.phase, t.needs = blocked, fmt.Sprintf("%s %s", class, needs)
	s.report(t, "blocked "+t.needs, true)
	s.mark(protocol.MarkBlocked, t.ID, "%s", words.Line(t.needs))
}

func (s *State) admitHandoff(a *protocol.Act) error {
	t, to := s.byID[a.From], a.Handoff.To
	if to.Account == t.Lane.Account {
		return nil
	}
	if !slices.Contains(s.Successors(t.ID, a.TS.Time), to.Account) {
		return fmt.Errorf("the account %s is not free for %s", to.Account, t.ID)
	}
	if next := s.account(accountID{a.Host, to.Account}); a.Handoff.Refused && !rules.RefusedWorkMayMove(t.Lane.Provider, next.Capacity) {
		return fmt.Errorf("%s has refused this work, so it may not move to another of its accounts", next.Provider)
	}
	return nil
}

func (s *State) applyHandoff(a protocol.Act) {
	t, from := s.byID[a.From], s.byID[a.From].Lane.accountID()
	if t.Lane.Moved != nil {
		from.account, t.Lane.Moved = t.Lane.Moved.From.Account, nil
	}
	if left := s.account(from); a.Handoff.Refused && left != nil {
		t.refusals = s.refusedBy(t.refusals, from, left.Provider, left.ResetsAt)
	}
	if next := s.account(accountID{a.Host, a.Handoff.To.Account}); next != nil {
		t.Lane.Account, t.Lane.Provider = next.Account, next.Provider
	}
	s.report(t, "handoff "+a.Handoff.Packet, false)
	s.mark(protocol.MarkHandoff, t.ID, "@%s to @%s (%s)", from.account, t.Lane.Account, a.Handoff.Reason).Packet = a.Handoff.Packet
}

func (s *State) admitDone(a *protocol.Act) error {
	t := s.byID[a.From]
	_, denied := s.Denied(s.MergeAction(t.ID))
	a.Queue = a.Queue && !t.Hold && !denied
	switch {
	case !s.workable(t):
		return fmt.Errorf("%s is %s, so it cannot be done now; post wait", t.ID, s.stateOf(t))
	case s.Wakes(t.ID):
		return errors.New("a message came while you worked; read it, and post done again if that still holds")
	}
	return nil
}

func (s *State) applyDone(a protocol.Act) {
	t := s.byID[a.From]
	t.phase, t.Commit = done, a.Done
	s.closeAsks(t.ID)
	s.report(t, strings.TrimSpace("done\n"+a.Summary), !a.Queue)
	if a.Queue {
		s.enqueue(t)
	}
	s.mark(protocol.MarkDone, t.ID, "done at %.12s", a.Done)
}

func (s *State) applyExit(a protocol.Act) {
	t, exit := s.byID[a.From], a.Exit
	t.Running = false
	why := "stopped"
	switch {
	case !exit.RefusedUntil.IsZero():
		t.refusals = s.refusedBy(t.refusals, t.Lane.accountID(), t.Lane.Provider, exit.RefusedUntil)
		s.markRefused(t.Lane.accountID(), s.Executor(t.Lane.Provider, t.Lane.Account).Model, exit.RefusedUntil)
		why = fmt.Sprintf("@%s hit its usage limit", t.Lane.Account)
	case exit.Blocked != "" && s.workable(t):
		s.block(t, cmp.Or(exit.Class, protocol.ClassAmbiguity), exit.Blocked)
	}
	s.mark(protocol.MarkExit, t.ID, "%s", why)
}

// Checks are what a task's lane must pass before it is done: the user's, then the plan's.
func (s *State) Checks(task string) []protocol.Check {
	checks := slices.Clone(s.Team.Config.Checks)
	for _, check := range s.byID[task].Checks {
		checks = append(checks, check.Check)
	}
	return checks
}
