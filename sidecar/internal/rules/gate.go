package rules

import (
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Gate is an action that waits for a verdict.
type Gate struct {
	Seq    int64  `json:"seq"`
	From   string `json:"from"`
	Action string `json:"action"`
	Text   string `json:"text"`
	Head   string `json:"head,omitzero"`
	// Pushes, Edited and Seal are the post's.
	Pushes []protocol.Push `json:"pushes,omitzero"`
	Edited []string        `json:"edited,omitzero"`
	Seal   protocol.Seal   `json:"seal,omitzero"`
	// Credentials keep any setting from approving it.
	Credentials []protocol.Credential `json:"credentials,omitzero"`
	// Unproved marks the gate that asks the user to accept From's done as it is. It closes with that claim.
	Unproved bool `json:"unproved,omitzero"`
	// Publishes marks one that asks to push the accepted work to its pull request. It too closes with the claim.
	Publishes bool `json:"publishes,omitzero"`
}

// onClaim is true of a gate that is the system's own, which only the user may answer.
func (g Gate) onClaim() bool { return g.Unproved || g.Publishes }

// ID is the name by which a verdict answers this gate and no later one.
func (g Gate) ID() string { return protocol.GateID(g.Seq) }

// Asker is who the user is told asks.
func (g Gate) Asker() string {
	if g.Unproved {
		return protocol.Audit
	} else if g.Publishes {
		return protocol.System
	}
	return g.From
}

// Confined reports whether it was declared in a sandbox.
func (g Gate) Confined() bool { return g.Seal != protocol.Seal{} }

// Policy is the config's answer to a gate, and the setting that gave it.
type Policy func(action, text string) (approved bool, by string, decided bool)

// automaticVerdict answers the open gate if the user need not be asked.
func (s *State) automaticVerdict(policy Policy) (protocol.Verdict, bool) {
	verdict := protocol.Verdict{Gate: s.Gate.ID()}
	if s.Gate.onClaim() {
		return verdict, false
	}
	var decided bool
	verdict.Approved, verdict.By, decided = policy(s.Gate.Action, s.Gate.Text)
	if _, isGrant := GrantIn(s.Gate.Action); isGrant || s.withholds(s.Gate.Action) || len(s.Gate.Credentials) > 0 {
		return verdict, decided && !verdict.Approved
	}
	if decided {
		return verdict, true
	}
	verdict.Approved, verdict.By = true, ByEarlierApproval
	return verdict, slices.ContainsFunc(s.Approvals, func(a Approval) bool {
		return a.ForRun && a.Action == s.Gate.Action && a.Seal.Scripts == s.Gate.Seal.Scripts
	})
}

// verdictPost announces a verdict on the open gate.
func (s *State) verdictPost(verdict protocol.Verdict) protocol.Post {
	outcome, by := "denied", verdict.By
	if verdict.Approved {
		outcome = "approved"
	}
	if _, isGrant := GrantIn(s.Gate.Action); verdict.ForRun || isGrant && verdict.Approved {
		outcome += " for the rest of the run"
	}
	if by == protocol.User {
		by = "the user"
	}
	text := fmt.Sprintf("Gate %s %s by %s: %s", verdict.Gate, outcome, by, words.Cut(s.Gate.Action, quoteChars))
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
	if gate.Unproved && verdict.Approved {
		s.Gate, s.Claim.Waived = nil, Unproved(s.Criteria)
		return
	}
	if gate.Publishes && verdict.Approved {
		s.Gate, s.Pull.Approved = nil, gate.Action
		return
	}
	s.Gate, s.Claim = nil, nil
	if s.Unasked++; verdict.By == protocol.User {
		s.Unasked = 0
	}
	s.summon(gate.From, seq, RuleVerdict)
	// A verdict replaces the last on the same action, so approvals never add up.
	s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return a.Action == gate.Action && (!a.ForRun || verdict.ForRun) })
	if !verdict.Approved {
		s.withhold(gate.Action, "was denied")
		return
	}
	s.release(gate.Action)
	s.Allowed = append(s.Allowed, protocol.CredentialIDs(gate.Credentials)...)
	if granted, isGrant := Granted(gate.Action, verdict); isGrant {
		s.Granted = s.Granted.Plus(granted)
		return
	}
	approval := Approval{ID: gate.ID(), From: gate.From, Action: gate.Action, By: verdict.By, ForRun: verdict.ForRun, Head: gate.Head, Seal: gate.Seal}
	s.Approvals = appendKeeping(s.Approvals, approval, keptActions)
}
