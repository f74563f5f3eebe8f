package plan

import (
	"cmp"
	"slices"

	"autodev/shared/protocol"
)

// A stack is the reviewed tasks of one repository, each merged with the result of the one ahead.
// So they can all be checked at once, as if those ahead had landed. Neighbours are checked as one
// batch, which lands whole or is split. Only a task that fails alone, at the front, is at fault.

func (t *Task) isStacked() bool {
	return t.merge.stage == protocol.StageChecks || t.merge.stage == protocol.StageLand
}

// awaitStack forgets all that a reviewed task has passed or failed in a stack.
func (m *progress) awaitStack() {
	*m = progress{stage: protocol.StageStack, reviewed: true, waived: m.waived, rebuilds: m.rebuilds}
}

// sameStack is false of two pull requests, since each is merged by itself.
func (s *State) sameStack(a, b *Task) bool {
	return a == b || a.Repo == b.Repo && s.Team.Config.MergeVia != protocol.MergePR
}

// stackOf is the stack that a task is in, or would join, from the front.
func (s *State) stackOf(t *Task) []*Task {
	return slices.DeleteFunc(slices.Clone(s.stacked), func(other *Task) bool { return !s.sameStack(t, other) })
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

func (m progress) mayJoin() bool { return m.failure == nil && !m.doubted }

// stacking is the task that is being added to t's stack; nil if there is none.
func (s *State) stacking(t *Task) *Task {
	for _, other := range s.queue {
		if other.merge.stage == protocol.StageStack && other.merge.try != 0 && s.sameStack(t, other) {
			return other
		}
	}
	return nil
}

// beginStacking adds one task at a time to each stack.
func (s *State) beginStacking() {
	for _, t := range s.queue {
		if t.merge.stage == protocol.StageStack && s.stacking(t) == nil && !s.waitsForUser(t) {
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
	s.stacked = slices.DeleteFunc(s.stacked, func(other *Task) bool { return !other.isStacked() })
}

func (m *progress) awaitChecks() { m.stage, m.try, m.worker = protocol.StageChecks, 0, "" }

// holdBack takes in a step that a batch did not pass.
func (s *State) holdBack(batch []*Task, step *protocol.MergeStep) {
	first, stack := batch[0], s.stackOf(batch[0])
	onWorker := first.merge.worker != ""
	if step.Outcome == protocol.StageStale && !onWorker {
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
	switch {
	case len(batch) > 1:
	case onWorker: // It may lack what a lane has installed.
		first.merge.doubted = true
	default:
		first.merge.failure = step
	}
}

// countFailures deals with the task at the front of each stack, if it has failed there alone.
func (s *State) countFailures() {
	for _, stack := range s.stacks() {
		if t, step := stack[0], stack[0].merge.failure; step != nil {
			s.unstack(t)
			s.stepAlone(t, step)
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
		case m.suspect || m.failure != nil:
			if m.try == 0 && m.failure == nil && aheadPassed { // else the fault may lie ahead
				s.split(batch)
			}
			return
		case m.try == 0 && s.stacking(batch[0]) == nil: // else one more is about to join
			if room := s.roomForChecks(batch[0]); len(room) > 0 {
				s.begin(room[0], batch...)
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
		s.begin(room[i], parts[i]...)
	}
}

// roomForChecks names a worker, or "" for the lead's host, for each batch that could begin with this task.
// A lane runs the same checks, so a host holds a batch for each lane that it could run, and does not.
func (s *State) roomForChecks(t *Task) (room []string) {
	checking, lanes := map[string]int{}, s.load().hosts
	for _, stack := range s.stacks() {
		for _, batch := range batches(stack) {
			if m := batch[0].merge; m.try != 0 && m.stage == protocol.StageChecks {
				checking[m.worker]++
			}
		}
	}
	for _, host := range s.Hosts {
		share := (s.Team.Config.MaxLanes + len(s.Hosts) - 1) / len(s.Hosts)
		idle := min(cmp.Or(host.Lanes, share), s.Team.Config.MaxLanes) - lanes[host.Name]
		if host.Name == s.Lead.Host {
			room = append(slices.Repeat([]string{""}, max(0, max(idle, 1)-checking[""])), room...)
		} else if t.Repo == "" && !t.merge.doubted {
			room = append(room, slices.Repeat([]string{host.Name}, max(0, idle-checking[host.Name]))...)
		}
	}
	return room
}

// recallChecks takes back the batches of a worker that was lost.
func (s *State) recallChecks(worker string) {
	for _, t := range s.stacked {
		if t.merge.worker == worker {
			t.merge.awaitChecks()
		}
	}
}
