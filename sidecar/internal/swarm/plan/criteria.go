package plan

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

func (s *State) applyCriteria(a protocol.Act) { s.Criteria = a.Criteria }

// askOfUnproved parks a task at a gate, if its review has left unproved what the user has not let go.
func (s *State) askOfUnproved(t *Task, criteria []protocol.Criterion) {
	ids := rules.Unproved(criteria)
	if !slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(t.merge.waived, id) }) {
		return
	}
	t.merge.try = 0
	s.escalate(protocol.System, protocol.Escalation{
		Class: protocol.ClassQuality, Task: t.ID, Unproved: ids, Action: fmt.Sprintf("merge %s with %s unproved", t.ID, strings.Join(ids, ", ")),
		Text: fmt.Sprintf("The review of %s accepts the rest, but this could be neither run nor judged here:\n%s\n\n"+
			"Approve to merge it as it is. Deny, with what its lane should do, to send it back.", t.ID, rules.WhyUnproved(criteria)),
	})
}

// ruleOnUnproved holds for one done of the task's, so no later gate is answered by it.
func (s *State) ruleOnUnproved(e protocol.OpenEscalation, approved bool) {
	switch t := s.byID[e.Task]; {
	case t.phase != queued: // the lead has revised the task meanwhile
	case approved:
		t.merge.waived = append(t.merge.waived, e.Unproved...)
	default:
		s.dequeue(t, open)
		s.tell(t.ID, "Your work is back with you, as its review could neither run nor judge this:\n"+rules.WhyUnproved(t.judged))
	}
}
