package plan

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

func (s *State) admitPlan(a *protocol.Act) error {
	tasks, err := s.vetPlan(a.Plan.Tasks)
	if err != nil {
		return err
	}
	a.Plan = &protocol.Plan{Tasks: tasks}
	listed := index(tasks)
	changes := slices.ContainsFunc(tasks, func(t protocol.Task) bool { return s.byID[t.ID] == nil })
	for _, old := range s.Tasks {
		task, kept := listed[old.ID]
		if kept && !old.Dropped && reflect.DeepEqual(task, old.Task) || !kept && !old.Live() {
			continue
		}
		changes = true
		switch {
		case old.phase == merged:
			return fmt.Errorf("%s has merged and cannot change; leave it out, and add a new task for further work", old.ID)
		case old.phase == queued && s.parkedBy(old.ID) == nil || old.phase == pulled:
			return fmt.Errorf("%s is being merged; list it exactly as it was, and add a new task for further work", old.ID)
		case kept && old.Lane.Attempt > 0 && task.Repo != old.Repo:
			return fmt.Errorf("%s has begun in its repository and cannot move; give the work in the other one a new id", old.ID)
		}
	}
	if !changes {
		return errors.New("that is the plan as it stands; post wait, and a message wakes you when there is something to decide")
	}
	return nil
}

func (s *State) applyPlan(a protocol.Act) {
	s.Revision++
	var added, changed, dropped []string
	for _, task := range a.Plan.Tasks {
		t := s.byID[task.ID]
		if t != nil && t.Hold != task.Hold { // That alone gives its lane nothing new to do.
			t.Hold, changed = task.Hold, append(changed, t.ID)
		}
		switch {
		case t == nil:
			t = &Task{Task: task}
			s.Tasks, s.byID[t.ID] = append(s.Tasks, t), t
			added = append(added, t.ID)
		case !reflect.DeepEqual(task, t.Task):
			t.Task, t.Dropped, t.judged = task, false, nil
			s.dequeue(t, open)
			changed = append(changed, t.ID)
			if t.Lane.Attempt > 0 {
				s.tell(t.ID, "The lead has revised your task. It now reads:\n\n"+words.Quote(Goal(task)))
			}
		case t.Dropped:
			t.Dropped = false
			added = append(added, t.ID)
		}
	}
	listed := index(a.Plan.Tasks)
	for _, t := range s.Tasks {
		if _, kept := listed[t.ID]; !kept && t.Live() {
			if t.Dropped = true; t.phase == queued {
				s.dequeue(t, done)
			}
			dropped = append(dropped, t.ID)
			s.closeAsks(t.ID)
		}
	}
	s.withdrawShortage()
	news := []string{naming("adds", added), naming("changes", slices.Compact(changed)), naming("drops", dropped)}
	news = slices.DeleteFunc(news, func(part string) bool { return part == "" })
	s.mark(protocol.MarkPlan, "", "Plan %d %s", s.Revision, strings.Join(news, "; "))
}

func index(tasks []protocol.Task) map[string]protocol.Task {
	byID := make(map[string]protocol.Task, len(tasks))
	for _, t := range tasks {
		byID[t.ID] = t
	}
	return byID
}

// Goal is a task as its lane reads it.
func Goal(task protocol.Task) string {
	var goal strings.Builder
	goal.WriteString(task.Brief)
	if len(task.Criteria) > 0 {
		goal.WriteString("\n\nAcceptance criteria:")
	}
	for _, c := range task.OpenCriteria() {
		goal.WriteString("\n- " + c.ID + ": " + c.Text)
	}
	return goal.String()
}

// Unfinished says why the lead may not post done yet; nil if it may.
func (s *State) Unfinished() error {
	var left []string
	for _, t := range where(s.Tasks, (*Task).Live) {
		left = append(left, fmt.Sprintf("%s (%s)", t.ID, s.stateOf(t)))
	}
	if len(left) == 0 {
		return nil
	}
	return fmt.Errorf("the plan is not finished: %s; merge what is held, and wait for the rest or leave it out of the plan", list(left))
}

// list joins the first few names.
func list(names []string) string { return words.Few(names, 12) }

// naming is the phrase followed by the names; empty if there are no names.
func naming(phrase string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return phrase + " " + list(names)
}
