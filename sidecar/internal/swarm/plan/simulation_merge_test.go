package plan_test

import (
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/plan"
)

// repository is the world's git. A tree is the names of its commits, in order.
type repository struct {
	tip string
	// commits has each task's last. One that is bad fails the checks, and two that are rivals conflict.
	commits map[string]string
	// reviewed holds commits, and checked trees.
	reviewed, checked map[string]bool
	// unlucky means that a stage has failed by chance.
	unlucky bool
	// taken counts how often the queue went each of its less usual ways.
	taken map[string]int
}

func newRepository() repository {
	return repository{tip: "base", commits: map[string]string{}, reviewed: map[string]bool{}, checked: map[string]bool{}, taken: map[string]int{}}
}

// newCommit is sound once the task has been sent back.
func (w *world) newCommit(task string) string {
	kind := []string{"bad", "rival", "rival", "good", "good", "good"}[w.IntN(6)]
	if w.state.Task(task).Commit != "" {
		kind = "good"
	}
	return fmt.Sprint(kind, ":", task, ":", w.state.Seq)
}

func (w *world) took(path string, did bool) {
	if did {
		w.taken[path]++
	}
}

func (w *world) mergeStage(m plan.Merge, mishap int) {
	step := protocol.MergeStep{Try: m.Try, Stage: m.Stage, Outcome: protocol.StagePassed, Reviewer: protocol.Codex}
	if outcome, happens := map[int]protocol.StageOutcome{0: protocol.StageFailed, 1: protocol.StageStale, 2: protocol.StageStuck}[mishap]; happens && !w.landed[m.Task] {
		step.Outcome = outcome
		w.unlucky = true
	} else {
		w.carryOut(m, &step)
	}
	if m.Stage == protocol.StageLand && mishap == 3 {
		return // The daemon dies before it can report.
	}
	act := protocol.Act{From: protocol.System, Host: m.Host, MergeStep: &step}
	if m.Host == w.state.Lead.Host {
		act.From, act.Epoch = protocol.Lead, w.state.Epoch()
	}
	w.must(act)
	for _, task := range w.state.Tasks {
		w.require(w.state.StateOf(task.ID) != protocol.TaskMerged || w.landed[task.ID], "%s is called merged, and is not on the target", task.ID)
		blamed := task.SentBack > 0 && w.launches[task.ID] == 1 && strings.HasPrefix(task.Commit, "good") && w.state.StateOf(task.ID) == protocol.TaskReady
		w.require(!blamed || w.unlucky, "%s was sent back for another's fault", task.ID)
	}
}

func (w *world) carryOut(m plan.Merge, step *protocol.MergeStep) {
	switch m.Stage {
	case protocol.StageBuild, protocol.StageStack:
		if step.Base = m.Onto; m.Onto == "" {
			step.Base = w.tip
		}
		step.Result = step.Base + " " + m.Commit
		if has := slices.Contains(strings.Fields(step.Base), m.Commit); has && m.Stage == protocol.StageBuild {
			step.Outcome = protocol.StageLanded
		} else if has {
			step.Result = step.Base
		} else if strings.Count(step.Result, "rival") > 1 {
			step.Outcome = protocol.StageFailed
			w.took("a conflict in the stack", m.Onto != "")
		}
	case protocol.StageReview:
		w.reviewed[m.Commit] = true
	case protocol.StageChecks:
		if w.checked[m.Result] = !strings.Contains(m.Result, "bad"); !w.checked[m.Result] {
			step.Outcome = protocol.StageFailed
			w.took("a batch fails", len(m.Tasks) > 1)
		}
		w.took("a check on a worker", m.Host != w.state.Lead.Host)
		w.took("a check ahead of the target", !strings.HasPrefix(w.tip, m.Base))
	case protocol.StageLand:
		if strings.HasPrefix(m.Result+" ", w.tip+" ") {
			w.land(m)
		} else if !strings.HasPrefix(w.tip+" ", m.Result+" ") {
			step.Outcome = protocol.StageStale
		}
	}
}

func (w *world) land(m plan.Merge) {
	w.require(m.Host == w.state.Lead.Host, "a worker landed %s", m.Result)
	w.require(w.checked[m.Result], "%s landed unchecked", m.Result)
	for commit := range strings.FieldsSeq(strings.TrimPrefix(m.Result, w.tip)) {
		task := strings.Split(commit, ":")[1]
		w.require(slices.Contains(m.Tasks, task) && w.commits[task] == commit, "%s landed with %v", commit, m.Tasks)
		w.require(w.reviewed[commit], "%s landed unreviewed", commit)
		w.require(!w.landed[task], "%s landed twice", task)
		w.landed[task] = true
	}
	w.tip = m.Result
	w.took("a batch lands", len(m.Tasks) > 1)
}
