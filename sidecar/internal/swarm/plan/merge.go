package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"autodev/shared/protocol"
)

// Merge is a stage that is in hand. Its host does it, and appends a MergeStep. Every stage is safe to do again.
//
// Each task goes through these by itself, beside the others:
//
//   - build: merge Commit with the target's tip, away from the target. If
//     Commit is an ancestor of the target, the outcome is landed.
//   - prove: run each of Unproven on Base, or on Result with its plant.
//   - review: the proofs that earlier reviews added, then a fresh session, not on the provider Unlike if there is another.
//   - second_review: the same, and never on Unlike.
//   - stack: merge Commit with Onto, which is the result of those ahead, or else with the target's tip.
//
// Neighbours in the stack then go on as a batch:
//
//   - checks: run the user's checks and Added on Result.
//   - land: move the target from Base to Result, or open the pull request.
type Merge struct {
	Try   int
	Stage protocol.MergeStage
	Host  string
	// Tasks are in the order of the stack. Task and Commit are the last one's.
	Tasks              []string
	Task, Commit       string
	Base, Result, Onto string
	Unproven           []protocol.TaskCheck
	// Added holds, by task, the lead's checks that have been seen to fail.
	Added  map[string][]protocol.Check
	Unlike protocol.Provider
}

// progress is how far a queued task has come.
type progress struct {
	stage protocol.MergeStage
	// try is zero while the stage waits for its turn. The tasks of a batch share one.
	try int
	// worker has the stage in hand, unless it is empty, for the lead's host.
	worker string

	reviewed, sensitive bool
	unlike              protocol.Provider
	// waived names the criteria that the user lets go unproved.
	waived []string
	// rebuilds counts the times in a row that its result went stale.
	rebuilds int

	// behind names the task that this one could not be stacked on.
	behind string
	// suspect means that it was in a batch that did not pass.
	suspect bool
	// failure is a step that it did not pass alone. That counts once all ahead of it have landed.
	failure *protocol.MergeStep
	// exposed means that its checks may fail through no fault of its own: they run on a worker, which
	// may lack what a lane has installed, or beside another batch's, which may want the same port or file.
	exposed bool
	// isolated means that it failed while exposed. It is checked again on the lead's host, with no other batch there.
	isolated bool
}

// ErrQueued turns away the merge of a task that has joined the queue already. It is no fault of the lead's.
var ErrQueued = errors.New("it needs no call to merge")

// MergeAction is what a gate calls the merge of a task.
func (s *State) MergeAction(task string) string {
	if s.Team.Config.MergeVia == protocol.MergePR {
		return "git push and gh pr create for the task " + task
	}
	return "merge " + task
}

func (s *State) admitMerge(a *protocol.Act) error {
	t, err := s.named(a.Merge)
	if err != nil {
		return err
	}
	a.Merge = t.ID
	if state := s.stateOf(t); t.phase >= queued {
		return fmt.Errorf("%s is %s, so %w", t.ID, state, ErrQueued)
	} else if state != protocol.TaskDone {
		return fmt.Errorf("%s is %s, and only a task that is done can be merged; post wait, and a message wakes you when there is something to decide", t.ID, state)
	}
	if ruling, denied := s.Denied(s.MergeAction(t.ID)); denied {
		return fmt.Errorf("merging %s was denied by %s, and stays denied; leave it out of the plan, or ask the user with a gate whose action is %q", t.ID, ruling.By, ruling.Action)
	}
	return nil
}

func (s *State) applyMerge(a protocol.Act) { s.enqueue(s.byID[a.Merge]) }

func (s *State) enqueue(t *Task) {
	t.phase, t.judged = queued, nil
	t.merge = progress{stage: protocol.StageBuild, unlike: t.Lane.Provider}
	s.queue = append(s.queue, t)
}

func (s *State) dequeue(t *Task, to phase) {
	s.unstack(t)
	t.phase, t.merge = to, progress{}
	s.queue = without(s.queue, t)
}

func without(tasks []*Task, t *Task) []*Task {
	return slices.DeleteFunc(tasks, func(other *Task) bool { return other == t })
}

// restartMerges has every queued task begin again.
func (s *State) restartMerges() {
	s.stacked, s.sole = nil, nil
	for _, t := range s.queue {
		t.merge = progress{stage: protocol.StageBuild, unlike: t.Lane.Provider, waived: t.merge.waived}
	}
}

// gated reports whether a queued task still lacks the approval to open its pull request.
func (s *State) gated(task string) bool {
	return s.Team.Config.MergeVia == protocol.MergePR && !s.rulings[actionKey(s.MergeAction(task))].Approved
}

// waitsForUser reports whether a queued task is passed over, so that it holds up no other.
func (s *State) waitsForUser(t *Task) bool { return s.gated(t.ID) || s.parkedBy(t.ID) != nil }

// underWay reports whether a task's merge has begun, and goes on by itself.
func (s *State) underWay(t *Task) bool {
	return t.phase == queued && !s.waitsForUser(t) && (t.merge.try != 0 || t.merge.stage != protocol.StageBuild)
}

// refuseMerges takes what has been denied out of the queue.
func (s *State) refuseMerges() {
	for _, t := range slices.Clone(s.queue) {
		if ruling, denied := s.Denied(s.MergeAction(t.ID)); denied {
			s.dequeue(t, done)
			s.tell(protocol.Lead, fmt.Sprintf("Merging %s was denied by %s.", t.ID, ruling.By))
		}
	}
}

// moveQueue puts in hand every stage that can begin. It follows each act.
func (s *State) moveQueue() {
	if len(s.queue) == 0 || s.Lead == nil {
		return
	}
	s.countFailures()
	s.beginReviews()
	s.beginStacking()
	for _, stack := range s.stacks() {
		s.beginChecks(stack)
	}
}

func (s *State) begin(worker string, batch ...*Task) {
	s.tries++
	for _, t := range batch {
		t.merge.try, t.merge.worker = s.tries, worker
	}
}

// beginReviews has as many tasks built and reviewed at once as the lead's host could run lanes.
func (s *State) beginReviews() {
	room := s.Team.Config.MaxLanes
	if host := s.Host(s.Lead.Host); host != nil && host.Lanes > 0 {
		room = min(room, host.Lanes)
	}
	var waiting []*Task
	for _, t := range s.queue {
		switch m := t.merge; {
		case m.reviewed && m.stage != protocol.StageBuild:
		case m.try != 0:
			room--
		case !s.waitsForUser(t) && !slices.Contains(s.stacked, s.byID[m.behind]):
			waiting = append(waiting, t)
		}
	}
	for _, t := range waiting[:max(0, min(room, len(waiting)))] {
		s.begin("", t)
	}
}

// Merging reports whether any host has a stage to do.
func (s *State) Merging() bool { return !s.halted() && len(s.Merges()) > 0 }

// InHand reports whether a stage is still to be done.
func (s *State) InHand(m Merge) bool {
	now := s.byID[m.Task].merge
	return now.try == m.Try && now.stage == m.Stage
}

// Merges lists the stages that are in hand, on every host.
func (s *State) Merges() (all []Merge) {
	if s.Lead == nil {
		return nil
	}
	for _, t := range s.queue {
		if t.merge.try != 0 && !t.isStacked() {
			all = append(all, s.mergeOf(t))
		}
	}
	for _, stack := range s.stacks() {
		for i, batch := range batches(stack) {
			if m := batch[0].merge; m.try != 0 && (m.stage == protocol.StageChecks || i == 0) {
				all = append(all, s.mergeOf(batch...))
			}
		}
	}
	return all
}

func (s *State) mergeOf(batch ...*Task) Merge {
	last := batch[len(batch)-1]
	m := Merge{
		Try: last.merge.try, Stage: last.merge.stage, Host: cmp.Or(last.merge.worker, s.Lead.Host), Tasks: ids(batch), Task: last.ID, Commit: last.Commit,
		Base: batch[0].Base, Result: last.Result, Unproven: last.checks(false), Added: map[string][]protocol.Check{}, Unlike: last.merge.unlike,
	}
	if ahead := s.topOfStack(last); ahead != nil && m.Stage == protocol.StageStack {
		m.Onto = ahead.Result
	}
	for _, t := range batch {
		for _, check := range t.checks(true) {
			m.Added[t.ID] = append(m.Added[t.ID], check.Check)
		}
	}
	return m
}

func (s *State) admitPullEnd(a *protocol.Act) error {
	if t := s.byID[a.PullEnd.Task]; t == nil || t.phase != pulled {
		return fmt.Errorf("%s has no open pull request", a.PullEnd.Task)
	}
	return nil
}

func (s *State) applyPullEnd(a protocol.Act) {
	t := s.byID[a.PullEnd.Task]
	if a.PullEnd.Merged {
		s.land(t)
		return
	}
	// Someone closed the pull request, so opening another needs a new approval.
	delete(s.rulings, actionKey(s.MergeAction(t.ID)))
	s.block(t, protocol.ClassAuthority, t.URL+" was closed without being merged")
}
