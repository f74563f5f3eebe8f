package plan

import (
	"errors"
	"fmt"

	"autodev/shared/protocol"
)

var (
	// ErrFenced refuses an act of a lead, a lane or a host that has been replaced.
	ErrFenced = errors.New("stand down and do nothing more")
	// ErrRepeated refuses an act whose key is in the log: it has been done.
	ErrRepeated = errors.New("that has been done already")
)

// actors is a set of the sorts of actor.
type actors int

const (
	byUser actors = 1 << iota
	byHost
	byLead
	byLane
	byAgent = byLead | byLane
)

// rule is how one kind of act is treated. admit may tidy the act, and changes
// nothing else; apply trusts an act that was admitted.
type rule struct {
	by actors
	// refusal is for any other actor.
	refusal string
	admit   func(*State, *protocol.Act) error
	apply   func(*State, protocol.Act)
}

func ruleFor(a protocol.Act) (rule, bool) {
	const (
		users  = "only the user does that"
		hosts  = "only AutoDev does that"
		agents = "only the lead or a lane does that"
		lanes  = "only a lane does that"
		leads  = "only the lead does that"
	)
	for _, kind := range []struct {
		is bool
		rule
	}{
		{a.Team != nil, rule{byUser, users, (*State).admitTeam, (*State).applyTeam}},
		{a.Resume, rule{byUser, users, nil, (*State).applyResume}},
		{a.Correction != nil, rule{byUser, users, nil, (*State).applyCorrection}},
		{a.Offer != nil, rule{byHost, hosts, nil, (*State).applyOffer}},
		{a.Lost != "", rule{byHost, hosts, (*State).admitLost, (*State).applyLost}},
		{a.Spent != nil, rule{byHost, hosts, nil, (*State).applySpent}},
		{a.Criteria != nil, rule{byLead, leads, nil, (*State).applyCriteria}},
		{a.Plan != nil, rule{byLead, "only the lead plans; tell it what you found with notify", (*State).admitPlan, (*State).applyPlan}},
		{a.Dispatch != nil, rule{byHost, hosts, (*State).admitDispatch, (*State).applyDispatch}},
		{a.Handoff != nil, rule{byLane, lanes, (*State).admitHandoff, (*State).applyHandoff}},
		{a.Done != "", rule{byLane, lanes, (*State).admitDone, (*State).applyDone}},
		{a.Exit != nil, rule{byLane, lanes, nil, (*State).applyExit}},
		{a.Report != "", rule{byLane, "only a lane reports; write to a lane with notify", (*State).admitReport, (*State).applyReport}},
		{a.Notify != nil, rule{byAgent | byUser, agents, (*State).admitNotify, (*State).applyNotify}},
		{a.Ask != nil, rule{byAgent, agents, (*State).admitAsk, (*State).applyAsk}},
		{a.Reply != nil, rule{byAgent, agents, (*State).admitReply, (*State).applyReply}},
		{a.Expire != "", rule{byHost, hosts, (*State).admitExpire, (*State).applyExpire}},
		{a.Read != 0, rule{byAgent, agents, (*State).admitRead, (*State).applyRead}},
		{a.Decide != nil, rule{byAgent, agents, (*State).admitDecide, (*State).applyDecide}},
		{a.Escalate != nil, rule{byAgent | byHost, agents, (*State).admitEscalate, (*State).applyEscalate}},
		{a.Answer != nil, rule{byUser, "only the user answers an escalation", (*State).admitAnswer, (*State).applyAnswer}},
		{a.Ruling != nil, rule{byUser | byHost, "only the user, or their config, gives a verdict on a gate", (*State).admitRuling, (*State).applyRuling}},
		{a.Merge != "", rule{byLead, "only the lead merges; post done when your task is finished", (*State).admitMerge, (*State).applyMerge}},
		{a.MergeStep != nil, rule{byLead | byHost, hosts, (*State).admitMergeStep, (*State).applyMergeStep}},
		{a.PullEnd != nil, rule{byLead, leads, (*State).admitPullEnd, (*State).applyPullEnd}},
		{a.Successor != nil, rule{byUser | byHost, hosts, (*State).admitSuccessor, (*State).applySuccessor}},
		{a.LeadDown != nil, rule{byUser | byLead, leads, (*State).admitLeadDown, (*State).applyLeadDown}},
		{a.Succession != nil, rule{byHost | byLead, leads, (*State).admitSuccession, (*State).applySuccession}},
		{a.Acceptance != nil, rule{byLead, leads, nil, (*State).applyAcceptance}},
		{a.Release, rule{byUser | byLead, leads, (*State).admitLed, (*State).applyRelease}},
	} {
		if kind.is {
			return kind.rule, true
		}
	}
	return rule{}, false
}

// Admit returns the act as it is to be stored, or says why it may not be.
func (s *State) Admit(act protocol.Act) (protocol.Act, error) {
	act.Seq = s.Seq + 1
	act.TS = protocol.At(s.clock(act.TS.Time))
	rule, known := ruleFor(act)
	switch {
	case !known:
		return act, errors.New("that is empty; give the text or the task that the tool asks for")
	case s.keys[act.Key]:
		return act, ErrRepeated
	case s.Seq == 0 && act.Team == nil:
		return act, errors.New("no swarm has begun here; start one with `autodev run --swarm`")
	}
	actor, err := s.fence(act)
	switch {
	case err != nil:
	case actor&rule.by == 0:
		err = errors.New(rule.refusal)
	case rule.admit != nil:
		err = rule.admit(s, &act)
	}
	return act, err
}

// fence says which sort of actor the act is from, unless that one has been replaced.
func (s *State) fence(a protocol.Act) (actors, error) {
	if a.From == protocol.User {
		return byUser, nil
	}
	if s.Host(a.Host) == nil && (a.Offer == nil || a.Host == "") {
		return 0, fmt.Errorf("the swarm has lost touch with the machine %q: %w", a.Host, ErrFenced)
	}
	switch a.From {
	case protocol.System:
		return byHost, nil
	case protocol.Lead:
		if a.Epoch == 0 || a.Epoch != s.EpochOn(a.Host) {
			return 0, fmt.Errorf("you led in epoch %d, which is over: %w", a.Epoch, ErrFenced)
		}
		return byLead, nil
	}
	if t := s.byID[a.From]; t == nil || !t.Running || t.Lane.Attempt != a.Attempt || t.Lane.Host != a.Host {
		return 0, fmt.Errorf("you are no longer the executor of %s: %w", a.From, ErrFenced)
	}
	return byLane, nil
}

// Apply folds in the next act of the log.
func (s *State) Apply(act protocol.Act) {
	if s.Seq == 0 {
		s.byID, s.mail = map[string]*Task{}, map[string]mailbox{}
		s.rulings, s.keys = map[string]protocol.Ruling{}, map[string]bool{}
	}
	s.Seq, s.TS = act.Seq, act.TS
	if act.Key != "" {
		s.keys[act.Key] = true
	}
	if rule, known := ruleFor(act); known {
		rule.apply(s, act)
	}
	s.followSoleMerge()
	s.moveQueue()
}

// Receipt is what to tell the agent whose act was the last to be applied.
func (s *State) Receipt(act protocol.Act) string {
	switch {
	case act.Plan != nil:
		return s.Timeline[len(s.Timeline)-1].Text + ". AutoDev launches each task when it is ready. Post wait; a message wakes you when there is something to decide."
	case act.Ask != nil:
		return fmt.Sprintf("Asked as %s. Go on with your assumption; the reply comes at a later turn.", s.Asks[len(s.Asks)-1].ID)
	case act.Escalate != nil:
		return fmt.Sprintf("The user has been asked, as e%d. Post wait; their answer wakes you.", s.escalated)
	case act.Merge != "":
		return fmt.Sprintf("%s is in the merge queue. AutoDev reviews, checks and lands it, or sends it back to its lane.", act.Merge)
	case act.Decide != nil:
		return "Recorded."
	}
	return "Sent."
}
