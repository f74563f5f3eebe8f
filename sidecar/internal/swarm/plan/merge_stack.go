package plan

import (
	"slices"

	"autodev/shared/protocol"
)

// A stack is the reviewed tasks of one repository, each merged with the result of the one ahead.
// So they can all be checked at once, as if those ahead had landed. Neighbours are checked as one
// batch, which lands whole or is split. Only a task that fails alone, at the front, is at fault.
// Where its checks run is decided in merge_room.go.

func (t *Task) isStacked() bool {
	return t.merge.stage == protocol.StageChecks || t.merge.stage == protocol.StageLand
}

// awaitStack forgets all that a reviewed task has passed or failed in a stack.
func (m *progress) awaitStack() {
	*m = progress{stage: protocol.StageStack, reviewed: true, waived: m.waived, rebuilds: m.rebuilds, isolated: m.isolated}
}

// sameStack is false of two pull requests, since each is merged by itself.
func (s *State) sameStack(a, b *Task) bool {
	return a == b || a.Repo == b.Repo && s.Team.Config.MergeVia != protocol.MergePR
}

// stackOf is the stack that a task is in, or would join, from the front.
func (s *State) stackOf(t *Task) []*Task {
	return where(s.stacked, func(other *Task) bool { return s.sameStack(t, other) })
}

// topOfStack is the task that t would be stacked on; nil if there is none.
func (s *State) topOfStack(t *Task) *Task {
	if stack := s.stackOf(t); len(stack) > 0 {
		return stack[len(stack)-1]
	}
	return nil
}

func (s *State) stacks() (all [][]*Task) {
	for _, t := range s.stacked {
		if !slices.ContainsFunc(all, func(stack []*Task) bool { return s.sameStack(t, stack[0]) }) {
			all = append(all, s.stackOf(t))
		}
	}
	return all
}

// batches cuts a stack into its batches, and the runs of tasks that could become one.
func batches(stack []*Task) (all [][]*Task) {
	for i, t := range stack {
		if i > 0 {
			if a, b := stack[i-1].merge, t.merge; a.try == b.try && a.suspect == b.suspect && a.mayJoin() && b.mayJoin() {
				all[len(all)-1] = append(all[len(all)-1], t)
				continue
			}
		}
		all = append(all, []*Task{t})
	}
	return all
}

func (m progress) mayJoin() bool { return m.failure == nil && !m.isolated }

// stacking is the task that is being added to t's stack; nil if there is none.
func (s *State) stacking(t *Task) *Task {
	for _, other := range s.queue {
		if other.merge.stage == protocol.StageStack && other.merge.try != 0 && s.sameStack(t, other) {
			return other
		}
	}
	return nil
}

// beginStacking adds one task at a time to each stack. An isolated one is likely to be bad,
// and would hold up those behind it, so it waits until it is the first in the queue.
func (s *State) beginStacking() {
	for i, t := range slices.DeleteFunc(slices.Clone(s.queue), s.waitsForUser) {
		if t.merge.stage == protocol.StageStack && s.stacking(t) == nil && (i == 0 || !t.merge.isolated) {
			s.begin("", t)
		}
	}
}

// unstack takes a task out of its stack. Those behind it are stacked again, and the rest of its batch is checked again.
func (s *State) unstack(t *Task) {
	stack := s.stackOf(t)
	at := slices.Index(stack, t)
	if at < 0 {
		return
	}
	for _, ahead := range stack[:at] {
		if ahead.merge.try == t.merge.try {
			ahead.merge.awaitChecks()
		}
	}
	if next := s.stacking(t); next != nil {
		next.merge.try = 0
	}
	for _, other := range stack[at:] {
		other.merge.awaitStack()
	}
	s.stacked = where(s.stacked, (*Task).isStacked)
}

func (m *progress) awaitChecks() { m.stage, m.try, m.worker = protocol.StageChecks, 0, "" }

// holdBack takes in a step that a batch did not pass.
func (s *State) holdBack(batch []*Task, step *protocol.MergeStep) {
	first, stack := batch[0], s.stackOf(batch[0])
	if step.Outcome == protocol.StageStale && first.merge.worker == "" {
		s.unstack(stack[0])
		for _, t := range batch {
			t.merge.stage = protocol.StageBuild
			t.merge.rebuilds++
		}
		return
	}
	// What is being checked behind it builds on a tree that failed, and its room is better spent on finding out why.
	for _, t := range stack[slices.Index(stack, first):] {
		if t.merge.suspect = slices.Contains(batch, t); t.merge.suspect || t.merge.stage == protocol.StageChecks {
			t.merge.awaitChecks()
		}
	}
	if len(batch) == 1 {
		first.merge.failure = step
	}
}

// countFailures deals with the task at the front of each stack, if it has failed there alone.
func (s *State) countFailures() {
	for _, stack := range s.stacks() {
		t, was := stack[0], stack[0].merge
		if was.failure == nil {
			continue
		}
		if s.unstack(t); was.exposed {
			t.merge.isolated = true
			s.queue = append(without(s.queue, t), t)
		} else {
			s.stepAlone(t, was.failure)
		}
	}
}

// beginChecks checks all that waits as one batch, as far as the first suspect.
func (s *State) beginChecks(stack []*Task) {
	aheadPassed := true
	for _, batch := range batches(stack) {
		switch m := batch[0].merge; {
		case m.stage == protocol.StageLand:
			continue
		case m.suspect || !m.mayJoin():
			if m.try == 0 && m.failure == nil && aheadPassed { // else the fault may lie ahead
				s.split(batch)
			}
			return
		case m.try == 0 && s.stacking(batch[0]) == nil: // else one more is about to join
			if room := s.roomForChecks(batch[0]); len(room) > 0 {
				s.beginBatch(room[0], batch)
			}
		}
		aheadPassed = false
	}
}

// split checks suspects in as many parts as there is room for. One more part may wait: if the others pass, it holds the fault.
func (s *State) split(suspects []*Task) {
	room := s.roomForChecks(suspects[0])
	parts := slices.Collect(slices.Chunk(suspects, (len(suspects)+len(room))/(len(room)+1)))
	for i := range min(len(parts), len(room)) {
		s.beginBatch(room[i], parts[i])
	}
}
