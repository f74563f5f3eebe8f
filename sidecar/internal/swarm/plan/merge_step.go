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

// maxRebuilds is how often a merge that goes stale is built again before the user is asked.
const maxRebuilds = 4

func (s *State) admitMergeStep(a *protocol.Act) error {
	step, inHand := *a.MergeStep, s.Merges()
	a.MergeStep = &step
	i := slices.IndexFunc(inHand, func(m Merge) bool { return m.Try == step.Try && m.Stage == step.Stage && m.Host == a.Host })
	if i < 0 {
		return fmt.Errorf("no merge in hand is at the %s stage of try %d", step.Stage, step.Try)
	}
	m := inHand[i]
	if a.From != protocol.Lead && m.Host == s.Lead.Host {
		return errors.New("only the lead does that")
	}
	step.Tasks = m.Tasks
	switch step.Outcome {
	case protocol.StageStale:
		if s.byID[m.Task].merge.rebuilds >= maxRebuilds {
			step.Outcome, step.Text = protocol.StageStuck, fmt.Sprintf("it was built %d times, and last %s", maxRebuilds+1, step.Text)
		}
	case protocol.StageLanded:
		if m.Stage != protocol.StageBuild {
			return errors.New("only a build finds that a task has landed")
		}
	case protocol.StageFailed, protocol.StageStuck:
	case protocol.StagePassed:
		return admitPass(m, step)
	default:
		return fmt.Errorf("unknown outcome %q", step.Outcome)
	}
	return nil
}

func admitPass(m Merge, step protocol.MergeStep) error {
	switch {
	case (m.Stage == protocol.StageBuild || m.Stage == protocol.StageStack) && (step.Base == "" || step.Result == ""):
		return errors.New("a merge names its base and its result")
	case m.Onto != "" && step.Base != m.Onto:
		return errors.New("a task is stacked on the result of the one ahead")
	case (m.Stage == protocol.StageReview || m.Stage == protocol.StageSecondReview) && step.Reviewer == "":
		return errors.New("a review names its reviewer's provider")
	case m.Stage == protocol.StageSecondReview && step.Reviewer == m.Unlike:
		return fmt.Errorf("the second review must be by another provider than %s", m.Unlike)
	}
	return nil
}

func (s *State) applyMergeStep(a protocol.Act) {
	step := a.MergeStep
	if len(step.Tasks) == 0 {
		s.applySoleStep(step)
		return
	}
	batch := s.tasksNamed(step.Tasks)
	switch t := batch[0]; {
	case !t.isStacked():
		s.stepAlone(t, step)
	case step.Outcome != protocol.StagePassed:
		s.holdBack(batch, step)
	case step.Stage == protocol.StageChecks:
		for _, t := range batch {
			t.merge.stage, t.merge.worker, t.merge.exposed = protocol.StageLand, "", false
		}
	default:
		s.stacked = slices.DeleteFunc(s.stacked, func(t *Task) bool { return slices.Contains(batch, t) })
		for _, t := range batch {
			s.advance(t, step)
		}
	}
}

// stepAlone applies the step of a task that no other is waiting on.
func (s *State) stepAlone(t *Task, step *protocol.MergeStep) {
	if len(step.Criteria) > 0 {
		t.judged = step.Criteria
	}
	switch ahead := s.topOfStack(t); step.Outcome {
	case protocol.StagePassed:
		s.advance(t, step)
		s.askOfUnproved(t, step.Criteria)
	case protocol.StageLanded:
		s.land(t)
	case protocol.StageStale:
		t.merge.stage, t.merge.try = protocol.StageBuild, 0
		t.merge.rebuilds++
	case protocol.StageFailed:
		if step.Stage == protocol.StageStack && ahead != nil {
			// Its lane can resolve a conflict only with what has landed, and those ahead may never land.
			t.merge.stage, t.merge.try, t.merge.behind = protocol.StageBuild, 0, ahead.ID
			return
		}
		s.sendBack(t, step)
	case protocol.StageStuck:
		// It stays in the queue, and is tried again once the user has answered.
		t.merge = progress{stage: protocol.StageBuild, reviewed: t.merge.reviewed, unlike: t.Lane.Provider, waived: t.merge.waived}
		const ways = "Its work is kept. Any answer has the merge tried again; to give the task up, tell the lead with `autodev send`."
		s.escalate(protocol.System, protocol.Escalation{
			Class: cmp.Or(step.Class, protocol.ClassDamage), Task: t.ID, Text: fmt.Sprintf("%s cannot be merged: %s\n\n%s", t.ID, step.Text, ways),
		})
	}
}

func (s *State) advance(t *Task, step *protocol.MergeStep) {
	m := &t.merge
	switch step.Stage {
	case protocol.StageBuild:
		t.Base, t.Result = step.Base, step.Result
		m.stage, m.sensitive, m.unlike, m.behind = protocol.StageReview, s.sensitive(step.Paths), t.Lane.Provider, ""
		if m.reviewed {
			m.awaitStack()
		} else if len(t.checks(false)) > 0 {
			m.stage = protocol.StageProve
		}
	case protocol.StageProve:
		s.keepProven(t, step.Proven)
		m.stage = protocol.StageReview
	case protocol.StageReview, protocol.StageSecondReview:
		if step.Stage == protocol.StageReview && m.sensitive {
			m.stage, m.unlike = protocol.StageSecondReview, step.Reviewer
		} else {
			m.awaitStack()
		}
	case protocol.StageStack:
		t.Base, t.Result = step.Base, step.Result
		m.stage, m.try, s.stacked = protocol.StageChecks, 0, append(s.stacked, t)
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

func (s *State) keepProven(t *Task, names []string) {
	for _, check := range t.checks(false) {
		if slices.Contains(names, check.Name) {
			t.proven = append(t.proven, check)
		} else {
			s.mention(protocol.Lead, fmt.Sprintf("The check %q of %s was never seen to fail, so it does not count. A plant, a patch that should break it, would prove it.", check.Name, t.ID))
		}
	}
}

// checks lists the task's checks that have, or have not, been seen to fail as they now read.
func (t *Task) checks(proven bool) []protocol.TaskCheck {
	return where(t.Checks, func(check protocol.TaskCheck) bool {
		return proven == slices.ContainsFunc(t.proven, func(seen protocol.TaskCheck) bool { return reflect.DeepEqual(seen.Check, check.Check) })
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
	if slices.ContainsFunc(s.Tasks, (*Task).Live) {
		s.mention(protocol.Lead, t.ID+" has merged.")
	} else {
		s.tell(protocol.Lead, t.ID+" has merged, and with it the whole plan. Post done if the goal is met, or plan what is missing.")
	}
}

func (s *State) sendBack(t *Task, step *protocol.MergeStep) {
	what := "was rejected in review"
	switch step.Stage {
	case protocol.StageBuild, protocol.StageStack, protocol.StageLand:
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
