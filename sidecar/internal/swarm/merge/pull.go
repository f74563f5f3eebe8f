package merge

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// Gate has each pull request approved, by the config or else by the user, before its merge begins.
func (q *Queue) Gate(tasks []string) {
	for _, task := range tasks {
		action := q.Plan().MergeAction(task)
		approved, by, decided := gate.Judge(q.Team().Config, action, "")
		ruling := protocol.Ruling{Action: action, Verdict: protocol.Verdict{Approved: approved, By: by}}
		if !decided || !q.Act(protocol.Act{From: protocol.System, Ruling: &ruling}) {
			text := fmt.Sprintf("The lead wants to push the branch of %s and open a pull request, once the checks and the review pass.", task)
			q.Act(protocol.Act{From: protocol.System, Escalate: &protocol.Escalation{Task: task, Action: action, Text: text, Pushes: q.pushOf(task)}})
		}
	}
}

// pushOf is what pushing a task's branch would send.
func (q *Queue) pushOf(id string) []protocol.Push {
	task := q.Plan().Task(id)
	push := protocol.Push{Unknown: true}
	if target, err := q.Workspaces.Target(q.Ctx, task.Repo); err == nil { // else the merge reports it
		if sent, goes := workspace.Outgoing(q.Ctx, target.Git(), forge.RemoteName, []string{task.Commit}, q.Secrets); goes {
			push = sent
		}
	}
	return []protocol.Push{push}
}

func (m *stage) openPull(ctx context.Context) (step protocol.MergeStep, err error) {
	if m.IsWorker() {
		return step, errors.New("a worker opens no pull request; " + host.LeadFromHome)
	}
	remote, branch := forge.Open(m.into, m.ID), m.Workspaces.Lane(m.into, m.Task).Branch
	if err := remote.PushFenced(ctx, m.OwnEpoch(), branch, m.Commit); err != nil {
		return step, err
	}
	step = passed()
	step.URL, err = remote.OpenPullRequest(ctx, branch, words.Line(m.task.Brief), plan.Goal(m.task))
	return step, err
}

// FollowPulls finds the pull requests that have ended. One that cannot be looked up stays open.
func (q *Queue) FollowPulls() {
	if q.IsWorker() {
		return
	}
	for _, id := range q.Work().Pulls {
		if err := q.followPull(q.Plan().Task(id)); err != nil && !errors.Is(err, host.ErrFrozen) {
			q.Warn("Cannot follow the pull request of %s: %v", id, err)
		}
	}
}

func (q *Queue) followPull(task *plan.Task) error {
	target, err := q.Workspaces.Target(q.Ctx, task.Repo)
	if err != nil {
		return err
	}
	request, err := forge.PullAt(q.Ctx, task.URL)
	if err != nil || !request.Closed {
		return err
	}
	end := protocol.PullEnd{Task: task.ID, Merged: request.Merged}
	if end.Merged {
		if err := q.Workspaces.FollowRemote(q.Ctx, target); err != nil {
			return err
		}
	}
	q.ActForLead(protocol.Act{PullEnd: &end})
	return nil
}
