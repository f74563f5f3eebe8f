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
	// unlucky holds the commits that have failed a stage by chance.
	unlucky map[string]bool
	// onePort means that checks fail beside others on their host, and lacking that they fail on workers.
	onePort, lacking bool
	// taken counts how often the queue went each of its less usual ways.
	taken map[string]int
}

func newRepository(seed uint64) repository {
	return repository{
		tip: "base", commits: map[string]string{}, reviewed: map[string]bool{}, checked: map[string]bool{}, unlucky: map[string]bool{},
		onePort: seed%4 == 1, lacking: seed%4 == 2, taken: map[string]int{},
	}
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
	if m.Host != w.state.Lead.Host && w.IntN(4) == 0 {
		w.loseWorker(m)
		return
	}
	step := protocol.MergeStep{Try: m.Try, Stage: m.Stage, Outcome: protocol.StagePassed, Reviewer: protocol.Codex}
	if outcome, happens := map[int]protocol.StageOutcome{0: protocol.StageFailed, 1: protocol.StageStale, 2: protocol.StageStuck}[mishap]; happens && !w.landed[m.Task] {
		step.Outcome = outcome
		w.unlucky[m.Commit] = true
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
	seen := len(w.state.Timeline)
	w.must(act)
	for _, mark := range w.state.Timeline[seen:] {
		w.require(mark.Kind != protocol.MarkSentBack || w.isAtFault(w.commits[mark.Task]), "%s was sent back for another's fault", mark.Task)
	}
	for _, task := range w.state.Tasks {
		w.require(w.state.StateOf(task.ID) != protocol.TaskMerged || w.landed[task.ID], "%s is called merged, and is not on the target", task.ID)
	}
}

func (w *world) loseWorker(checking plan.Merge) {
	w.must(protocol.Act{From: protocol.System, Host: checking.Host, Lost: checking.Host})
	w.require(!w.state.InHand(checking), "%v wait for a worker that is lost", checking.Tasks)
	w.took("a worker is lost as it checks", true)
}

func (w *world) isAtFault(commit string) bool {
	return w.unlucky[commit] || strings.HasPrefix(commit, "bad") || strings.HasPrefix(commit, "rival") && strings.Contains(w.tip, "rival")
}

// failsAnyTree reports whether checks cannot pass where and when they run.
func (w *world) failsAnyTree(m plan.Merge) bool {
	beside := slices.ContainsFunc(w.state.Merges(), func(other plan.Merge) bool {
		return other.Stage == protocol.StageChecks && other.Host == m.Host && other.Try != m.Try
	})
	w.took("checks collide", w.onePort && beside)
	return w.onePort && beside || w.lacking && m.Host != w.state.Lead.Host
}

// withdrawMerge takes a task out of the queue, wherever it is, and lets the lead put it back.
func (w *world) withdrawMerge(task string) {
	w.took("a denial in the stack", slices.ContainsFunc(w.state.Merges(), func(m plan.Merge) bool {
		return m.Stage == protocol.StageChecks && slices.Contains(m.Tasks, task)
	}))
	for _, approved := range []bool{false, true} {
		w.must(protocol.Act{From: protocol.User, Ruling: &protocol.Ruling{Action: w.state.MergeAction(task), Verdict: protocol.Verdict{Approved: approved}}})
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
		if w.checked[m.Result] = !strings.Contains(m.Result, "bad") && !w.failsAnyTree(m); !w.checked[m.Result] {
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
