package plan

import (
	"slices"

	"autodev/shared/protocol"
)

// A stored step may name no task. It is then of a log that had one merge in hand at a time: that
// of the first task in the queue that waited for nobody, until it left, was parked or went stale.

// followSoleMerge keeps track of the task that such a step would be of. It follows each act.
func (s *State) followSoleMerge() {
	if s.sole != nil && s.sole.phase == queued && s.parkedBy(s.sole.ID) == nil {
		return
	}
	s.sole = nil
	if i := slices.IndexFunc(s.queue, func(t *Task) bool { return !s.waitsForUser(t) }); i >= 0 {
		s.sole = s.queue[i]
	}
}

// applySoleStep stacks nothing, so a merge that such a log ends in is checked again before it lands.
func (s *State) applySoleStep(step *protocol.MergeStep) {
	t := s.sole
	if step.Stage == protocol.StageBuild {
		t.merge.reviewed = false
	}
	if s.stepAlone(t, step); step.Outcome == protocol.StageStale {
		s.sole = nil
	}
}
