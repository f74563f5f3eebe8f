package rules

import (
	"fmt"
	"slices"

	"autodev/shared/protocol"
)

// Gate is an action that waits for a verdict.
type Gate struct {
	Seq    int64  `json:"seq"`
	From   string `json:"from"`
	Action string `json:"action"`
	Text   string `json:"text"`
}

// ID is the name by which a verdict answers this gate and no later one.
func (g Gate) ID() string { return protocol.GateID(g.Seq) }

// Approval is a gate's action that may now be taken.
type Approval struct {
	From   string `json:"from"`
	Action string `json:"action"`
	ForRun bool   `json:"forRun,omitzero"`
	// Used is set once its declarer has had the turn to act on it.
	Used bool `json:"used,omitzero"`
}

// Policy is the config's answer to a gate, and the setting that gave it.
type Policy func(action, text string) (approved bool, by string, decided bool)

// judge answers the open gate if the user need not be asked.
func (s *State) judge(policy Policy) (protocol.Verdict, bool) {
	verdict := protocol.Verdict{Gate: s.Gate.ID()}
	var decided bool
	if verdict.Approved, verdict.By, decided = policy(s.Gate.Action, s.Gate.Text); decided {
		return verdict, true
	}
	verdict.Approved, verdict.By = true, "the user's approval for this run"
	return verdict, slices.ContainsFunc(s.Approvals, func(a Approval) bool {
		return a.ForRun && a.Action == s.Gate.Action
	})
}

// verdictPost announces a verdict on the open gate.
func (s *State) verdictPost(verdict protocol.Verdict) protocol.Post {
	outcome, by := "denied", verdict.By
	if verdict.Approved {
		outcome = "approved"
	}
	if verdict.ForRun {
		outcome += " for the rest of the run"
	}
	if by == protocol.User {
		by = "the user"
	}
	text := fmt.Sprintf("Gate %s %s by %s: %s", verdict.Gate, outcome, by, Cut(s.Gate.Action, quoteChars))
	if verdict.Reason != "" {
		text += "\n\nReason: " + verdict.Reason
	}
	post := systemPost(text)
	post.Verdict = &verdict
	return post
}

func (s *State) applyVerdict(seq int64, verdict protocol.Verdict) {
	gate := s.Gate
	if gate == nil || gate.ID() != verdict.Gate {
		return
	}
	s.Gate, s.Claim = nil, nil
	s.summon(gate.From, seq, RuleVerdict)
	if verdict.Approved {
		s.Approvals = append(s.Approvals, Approval{From: gate.From, Action: gate.Action, ForRun: verdict.ForRun})
	}
}

// lapseApprovals ends name's single-use approvals: it has had its turn to use them.
func (s *State) lapseApprovals(name string) {
	for i, approval := range s.Approvals {
		s.Approvals[i].Used = approval.Used || approval.From == name
	}
	s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return a.Used && !a.ForRun })
}

// HoldsBaseline reports whether a start must leave HEAD alone, so that an
// approved push ships what the user saw, and half a restore is not committed.
func (s *State) HoldsBaseline() bool {
	return s.Restoring != nil || s.Gate != nil || slices.ContainsFunc(s.Approvals, func(a Approval) bool { return !a.Used })
}
