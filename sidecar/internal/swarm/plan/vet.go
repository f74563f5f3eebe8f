package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

const (
	maxTasks     = 1000
	maxCheckMins = 24 * 60
)

// An id names a folder and a branch on every system, so it is never one of Windows's devices.
var (
	taskID     = text.Pattern(`^[a-z0-9][a-z0-9_-]{0,39}$`)
	reservedID = text.Pattern(`^(user|system|audit|lead|con|prn|aux|nul|com\d|lpt\d)$`)
)

// address reads a task's id, or "lead", as models type it.
func address(typed string) string { return strings.ToLower(strings.TrimPrefix(words.Line(typed), "@")) }

// vetPlan returns the tasks tidied, so that equal plans compare equal.
func (s *State) vetPlan(typed []protocol.Task) ([]protocol.Task, error) {
	if len(typed) == 0 && len(s.Tasks) == 0 {
		return nil, errors.New("the plan has no tasks; give each an id and a brief")
	}
	if len(typed) > maxTasks {
		return nil, fmt.Errorf("the plan has %d tasks, over the limit of %d; make them larger, or plan the rest later", len(typed), maxTasks)
	}
	if stored, _ := json.Marshal(typed); len(stored) > protocol.MaxGoalBytes {
		return nil, fmt.Errorf("the plan is %d bytes, over the limit of 1 MB; put long material in files and name them", len(stored))
	}
	tasks := make([]protocol.Task, len(typed))
	seen := map[string]bool{}
	for i, task := range typed {
		task = tidy(task)
		if err := s.vetTask(task); err != nil {
			return nil, fmt.Errorf("task %q: %w", task.ID, err)
		}
		if seen[task.ID] {
			return nil, fmt.Errorf("two tasks have the id %q; give each its own", task.ID)
		}
		tasks[i], seen[task.ID] = task, true
	}
	return tasks, s.vetDependencies(tasks)
}

func tidy(typed protocol.Task) protocol.Task {
	task := protocol.Task{ID: address(typed.ID), Brief: strings.TrimSpace(typed.Brief), Repo: strings.TrimSpace(typed.Repo), Long: typed.Long, Hold: typed.Hold}
	for _, criterion := range typed.Criteria {
		if criterion = strings.TrimSpace(criterion); criterion != "" {
			task.Criteria = append(task.Criteria, criterion)
		}
	}
	for _, id := range typed.DependsOn {
		task.DependsOn = append(task.DependsOn, address(id))
	}
	slices.Sort(task.DependsOn)
	task.DependsOn = slices.Compact(task.DependsOn)
	for _, check := range typed.Checks {
		check.Name = words.Line(cmp.Or(strings.TrimSpace(check.Name), check.Run))
		task.Checks = append(task.Checks, check)
	}
	return task
}

func (s *State) vetTask(task protocol.Task) error {
	config := s.Team.Config
	switch {
	case !taskID().MatchString(task.ID):
		return errors.New(`an id is up to 40 letters, digits, "-" and "_", and starts with a letter or a digit`)
	case reservedID().MatchString(task.ID):
		return errors.New("that id is reserved; choose another")
	case task.Brief == "":
		return errors.New("it has no brief; say what its lane is to do")
	case task.Repo != "" && !slices.Contains(config.Repos, task.Repo):
		return fmt.Errorf("the user has not confirmed the repository %q; leave repo out%s", words.Line(task.Repo), naming(", or use one of", config.Repos))
	}
	names := map[string]bool{}
	for _, check := range task.Checks {
		_, err := regexp.Compile(check.Expect)
		switch {
		case strings.TrimSpace(check.Run) == "":
			return fmt.Errorf("the check %q has no command; give it one as run", check.Name)
		case slices.ContainsFunc(config.Checks, func(c protocol.Check) bool { return strings.EqualFold(c.Name, check.Name) }):
			return fmt.Errorf("%q is one of the user's checks, which always run and cannot be changed; leave it out, or give yours another name", check.Name)
		case names[check.Name]:
			return fmt.Errorf("two checks are named %q; give each its own name", check.Name)
		case err != nil:
			return fmt.Errorf("the check %q: expect is not a regular expression (%s)", check.Name, words.Line(err.Error()))
		case check.TimeoutMin < 0 || check.TimeoutMin > maxCheckMins:
			return fmt.Errorf("the check %q: timeoutMin is from 0 to %d", check.Name, maxCheckMins)
		}
		names[check.Name] = true
	}
	return rules.CheckText(Goal(task))
}

func (s *State) vetDependencies(tasks []protocol.Task) error {
	listed, sound := index(tasks), map[string]bool{}
	var visit func(path []string) error
	visit = func(path []string) error {
		id := path[len(path)-1]
		for _, next := range listed[id].DependsOn {
			_, known := listed[next]
			switch old := s.byID[next]; {
			case sound[next] || old != nil && old.phase == merged:
			case !known:
				return fmt.Errorf("%s depends on %q, which is not in the plan; a plan lists every task that has not merged", id, next)
			case slices.Contains(path, next):
				return fmt.Errorf("the dependencies form a cycle (%s -> %s); remove one of them", strings.Join(path[slices.Index(path, next):], " -> "), next)
			default:
				if err := visit(append(path, next)); err != nil {
					return err
				}
			}
		}
		sound[id] = true
		return nil
	}
	for _, task := range tasks {
		if err := visit([]string{task.ID}); err != nil {
			return err
		}
	}
	return nil
}

// named finds the task that an agent typed.
func (s *State) named(typed string) (*Task, error) {
	if t := s.byID[address(typed)]; t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("there is no task %q%s", words.Line(typed), naming("; the plan has", ids(where(s.Tasks, (*Task).Live))))
}
