package plan

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"autodev/shared/protocol"
)

// Merge is the merge in hand. The lead's host does its Stage, and appends a
// MergeStep. Every stage is safe to do again.
//
//   - build: merge Commit with the target's tip, away from the target. If
//     Commit is an ancestor of the target, the outcome is landed.
//   - prove: run each of Unproven on Base, or on Result with its plant.
//   - checks: run Checks on Result.
//   - review: the proofs that earlier reviews added, then a fresh session that is shown Results, not on the provider Unlike if there is another.
//   - second_review: the same, and never on Unlike.
//   - land: move the target from Base to Result, or open the pull request.
type Merge struct {
	Task, Commit string
	Try          int
	Stage        protocol.MergeStage
	Base, Result string
	Unproven     []protocol.TaskCheck
	Checks       []protocol.Check
	Results      []protocol.CheckResult
	Unlike       protocol.Provider
	sensitive    bool
}

// maxRebuilds is how often a merge that goes stale is built again before the user is asked.
const maxRebuilds = 4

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
	s.Queue = append(s.Queue, t.ID)
}

// gated reports whether a queued task still lacks the approval to open its pull request.
func (s *State) gated(task string) bool {
	return s.Team.Config.MergeVia == protocol.MergePR && !s.rulings[actionKey(s.MergeAction(task))].Approved
}

// takeNextMerge passes over whatever waits for the user, so that it holds up no other task.
func (s *State) takeNextMerge() {
	for _, id := range s.Queue {
		if t := s.byID[id]; s.Merge == nil && !s.gated(id) && s.parkedBy(id) == nil {
			s.tries++
			s.Merge = cmp.Or(t.interrupted, &Merge{Task: id, Commit: t.Commit, Stage: protocol.StageBuild, Unlike: t.Lane.Provider})
			s.Merge.Try, t.interrupted = s.tries, nil
		}
	}
}

func (s *State) dequeue(t *Task, to phase) {
	t.phase, t.rebuilds, t.waived, t.interrupted = to, 0, nil, nil
	s.Queue = slices.DeleteFunc(s.Queue, func(id string) bool { return id == t.ID })
	if s.Merge != nil && s.Merge.Task == t.ID {
		s.Merge = nil
	}
}

// refuseMerges takes what has been denied out of the queue.
func (s *State) refuseMerges() {
	for _, id := range slices.Clone(s.Queue) {
		if ruling, denied := s.Denied(s.MergeAction(id)); denied {
			s.dequeue(s.byID[id], done)
			s.tell(protocol.Lead, fmt.Sprintf("Merging %s was denied by %s.", id, ruling.By))
		}
	}
}

func (s *State) admitMergeStep(a *protocol.Act) error {
	m, step := s.Merge, a.MergeStep
	if m == nil || m.Try != step.Try || m.Stage != step.Stage {
		return fmt.Errorf("the merge in hand is not at the %s stage of try %d", step.Stage, step.Try)
	}
	switch step.Outcome {
	case protocol.StageStale:
		if s.byID[m.Task].rebuilds >= maxRebuilds {
			step.Outcome, step.Text = protocol.StageStuck, fmt.Sprintf("it was built %d times, and last %s", maxRebuilds+1, step.Text)
		}
		return nil
	case protocol.StageFailed, protocol.StageStuck, protocol.StageLanded:
		return nil
	case protocol.StagePassed:
	default:
		return fmt.Errorf("unknown outcome %q", step.Outcome)
	}
	switch {
	case m.Stage == protocol.StageBuild && (step.Base == "" || step.Result == ""):
		return errors.New("a build names its base and its result")
	case (m.Stage == protocol.StageReview || m.Stage == protocol.StageSecondReview) && step.Reviewer == "":
		return errors.New("a review names its reviewer's provider")
	case m.Stage == protocol.StageSecondReview && step.Reviewer == m.Unlike:
		return fmt.Errorf("the second review must be by another provider than %s", m.Unlike)
	}
	return nil
}

func (s *State) applyMergeStep(a protocol.Act) {
	step, t := a.MergeStep, s.byID[s.Merge.Task]
	if len(step.Criteria) > 0 {
		t.judged = step.Criteria
	}
	switch step.Outcome {
	case protocol.StagePassed:
		s.advance(t, step)
		s.askOfUnproved(t, step.Criteria)
	case protocol.StageLanded:
		s.land(t)
	case protocol.StageStale:
		s.Merge = nil
		t.rebuilds++
	case protocol.StageFailed:
		s.sendBack(t, step)
	case protocol.StageStuck:
		// It keeps its place, and is tried again once the user has answered.
		s.Merge, t.rebuilds = nil, 0
		const ways = "Its work is kept. Any answer has the merge tried again; to give the task up, tell the lead with `autodev send`."
		s.escalate(protocol.System, protocol.Escalation{
			Class: cmp.Or(step.Class, protocol.ClassDamage), Task: t.ID, Text: fmt.Sprintf("%s cannot be merged: %s\n\n%s", t.ID, step.Text, ways),
		})
	}
}

func (s *State) advance(t *Task, step *protocol.MergeStep) {
	m := s.Merge
	switch m.Stage {
	case protocol.StageBuild:
		m.Base, m.Result, m.sensitive = step.Base, step.Result, s.sensitive(step.Paths)
		m.Stage, m.Unproven = protocol.StageProve, t.checks(false)
		if len(m.Unproven) == 0 {
			m.Stage, m.Checks = protocol.StageChecks, s.withUsersChecks(t.checks(true))
		}
	case protocol.StageProve:
		for _, check := range m.Unproven {
			if slices.Contains(step.Proven, check.Name) {
				t.proven = append(t.proven, check)
			} else {
				s.mention(protocol.Lead, fmt.Sprintf("The check %q of %s was never seen to fail, so it does not count. A plant, a patch that should break it, would prove it.", check.Name, t.ID))
			}
		}
		m.Stage, m.Unproven, m.Checks = protocol.StageChecks, nil, s.withUsersChecks(t.checks(true))
	case protocol.StageChecks:
		m.Stage, m.Results = protocol.StageReview, step.Results
	case protocol.StageReview:
		if m.Stage = protocol.StageLand; m.sensitive {
			m.Stage, m.Unlike = protocol.StageSecondReview, step.Reviewer
		}
	case protocol.StageSecondReview:
		m.Stage = protocol.StageLand
	case protocol.StageLand:
		if step.URL == "" {
			s.land(t)
			return
		}
		t.URL = step.URL
		s.dequeue(t, pulled)
		s.report(t, "PR open "+t.URL, false)
	}
}

// checks lists the task's checks that have, or have not, been seen to fail as they now read.
func (t *Task) checks(proven bool) []protocol.TaskCheck {
	return slices.DeleteFunc(slices.Clone(t.Checks), func(check protocol.TaskCheck) bool {
		return proven != slices.ContainsFunc(t.proven, func(seen protocol.TaskCheck) bool { return reflect.DeepEqual(seen.Check, check.Check) })
	})
}

// sensitive matches paths against secondReviewPaths as .gitignore would, whatever their case.
func (s *State) sensitive(paths []string) bool {
	var patterns []gitignore.Pattern
	for _, pattern := range s.Team.Config.SecondReviewPaths {
		pattern = strings.ToLower(strings.ReplaceAll(pattern, `\`, "/"))
		patterns = append(patterns, gitignore.ParsePattern(strings.TrimPrefix(pattern, "./"), nil))
	}
	matcher := gitignore.NewMatcher(patterns)
	return slices.ContainsFunc(paths, func(path string) bool { return matcher.Match(strings.Split(strings.ToLower(path), "/"), false) })
}

func (s *State) land(t *Task) {
	s.dequeue(t, merged)
	s.mark(protocol.MarkMerged, t.ID, "merged %.12s", t.Commit)
	if slices.ContainsFunc(s.Tasks, (*Task).live) {
		s.mention(protocol.Lead, t.ID+" has merged.")
	} else {
		s.tell(protocol.Lead, t.ID+" has merged, and with it the whole plan. Post done if the goal is met, or plan what is missing.")
	}
}

func (s *State) sendBack(t *Task, step *protocol.MergeStep) {
	what := "was rejected in review"
	switch step.Stage {
	case protocol.StageBuild, protocol.StageLand:
		what = "does not merge with the target branch"
	case protocol.StageProve, protocol.StageChecks:
		what = "fails the checks once merged with the target branch"
	}
	s.dequeue(t, open)
	s.tell(t.ID, fmt.Sprintf("Your work %s. Mend it, and post done again.\n\n%s", what, step.Text))
	if t.SentBack >= s.Team.Config.MaxAcceptChecks {
		s.escalate(protocol.System, protocol.Escalation{
			Class: protocol.ClassQuality, Task: t.ID,
			Text: fmt.Sprintf("%s %s, and has been sent back as often as maxAcceptChecks allows. Your answer goes to its lane, which then tries again.\n\n%s", t.ID, what, step.Text),
		})
		return
	}
	t.SentBack++
	s.mention(protocol.Lead, fmt.Sprintf("%s %s, and is back with its lane.", t.ID, what))
	s.mark(protocol.MarkSentBack, t.ID, "%s", what)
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
