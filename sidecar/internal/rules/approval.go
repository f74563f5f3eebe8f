package rules

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// keptActions bounds each list of actions that the state holds.
const keptActions = 100

// Approval is a gate's action that may now be taken.
type Approval struct {
	// ID is its gate's.
	ID     string `json:"id,omitzero"`
	From   string `json:"from"`
	Action string `json:"action"`
	By     string `json:"by,omitzero"`
	ForRun bool   `json:"forRun,omitzero"`
	// Head is the commit that the gate was declared on.
	Head string        `json:"head,omitzero"`
	Seal protocol.Seal `json:"seal,omitzero"`
	// Offered is set once its declarer has had the turn to act on it, and Used once anyone has acted.
	Offered bool `json:"offered,omitzero"`
	Used    bool `json:"used,omitzero"`
}

// Stands reports whether the approval can be used with HEAD at head.
func (a Approval) Stands(head string) bool { return a.ForRun || !a.Used && a.Head == head }

// ByEarlierApproval is what approves a gate whose action the user has approved for the run.
const ByEarlierApproval = "the user's approval for this run"

// ByUser reports whether the user chose this action, by a verdict or a pattern. Only then may it leave the sandbox.
func (a Approval) ByUser() bool {
	return a.By == protocol.User || a.By == ByEarlierApproval || a.ByPattern()
}

// ByPattern reports whether gateAutoApprove gave it.
func (a Approval) ByPattern() bool { return strings.HasPrefix(a.By, "gateAutoApprove ") }

// Withheld is an action that only the user can approve, whatever the settings say.
type Withheld struct {
	Action string `json:"action"`
	// Why completes "The action …".
	Why string `json:"why"`
}

func (s *State) withhold(action, why string) {
	s.release(action)
	s.Withheld = appendKeeping(s.Withheld, Withheld{action, why}, keptActions)
}

func (s *State) release(action string) {
	s.Withheld = slices.DeleteFunc(s.Withheld, func(w Withheld) bool { return w.Action == action })
}

func (s *State) withholds(action string) bool {
	return slices.ContainsFunc(s.Withheld, func(w Withheld) bool { return w.Action == action })
}

func (s *State) applyTaken(taken protocol.Taken) {
	for i, approval := range s.Approvals {
		s.Approvals[i].Used = approval.Used || approval.Action == taken.Action
	}
	if !slices.Contains(s.Turn.Taken, taken.Action) {
		s.Turn.Taken = appendKeeping(s.Turn.Taken, taken.Action, keptActions)
	}
}

// lapseApprovals forgets the approvals that a move finds used, or given for another commit.
func (s *State) lapseApprovals(move protocol.Post) {
	for i, approval := range s.Approvals {
		s.Approvals[i].Offered = approval.Offered || approval.From == move.From
	}
	s.Approvals = slices.DeleteFunc(s.Approvals, func(a Approval) bool { return !a.Stands(move.Snapshot.Head) })
}

// HoldsBaseline reports whether a start must leave HEAD alone, so that an
// approved push ships what the user saw, half a restore is not committed, and a packet stays true.
func (s *State) HoldsBaseline() bool {
	return s.Restoring != nil || s.Handoff != nil || s.Gate != nil || slices.ContainsFunc(s.Approvals, func(a Approval) bool { return !a.Offered && !a.Used })
}

// TakenUnasked tells of an action that a setting approved with no gate declared.
func (s *State) TakenUnasked(taken protocol.Taken) protocol.Post {
	return systemPost(fmt.Sprintf("%s's action was approved by %s: %s", s.Turn.Name, taken.By, words.Cut(taken.Action, quoteChars)))
}

// BeforeDiscarding is the post that keeps the files before a command throws changes away.
func (s *State) BeforeDiscarding(command string, files protocol.Snapshot) protocol.Post {
	post := systemPost(fmt.Sprintf("Checkpoint before %s runs: %s", s.Turn.Name, words.Cut(command, quoteChars)))
	post.Snapshot = files
	return post
}
