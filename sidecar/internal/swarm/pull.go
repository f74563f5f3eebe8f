package swarm

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// gateMerges has each pull request approved, by the config or else by the user, before its merge begins.
func (h *host) gateMerges(tasks []string) {
	for _, task := range tasks {
		action := read(h, func(s *plan.State) string { return s.MergeAction(task) })
		approved, by, decided := gate.Judge(h.team().Config, action, "")
		ruling := protocol.Ruling{Action: action, Verdict: protocol.Verdict{Approved: approved, By: by}}
		if !decided || !h.act(protocol.Act{From: protocol.System, Ruling: &ruling}) {
			text := fmt.Sprintf("The lead wants to push the branch of %s and open a pull request, once the checks and the review pass.", task)
			h.act(protocol.Act{From: protocol.System, Escalate: &protocol.Escalation{Task: task, Action: action, Text: text}})
		}
	}
}

// base is the commit that a task is merged with.
func (h *host) base(ctx context.Context, target *workspace.Target) (string, error) {
	if h.team().Config.MergeVia == protocol.MergePR {
		if err := h.followRemote(ctx, target); err != nil && !errors.Is(err, errPinned) {
			return "", err
		}
	}
	return target.Tip(ctx)
}

// followRemote brings into the target what has been merged at the remote.
func (h *host) followRemote(ctx context.Context, target *workspace.Target) error {
	theirs, err := forge.Open(target, h.run).FetchBranch(ctx, target.Branch)
	if err != nil || theirs == "" {
		return err
	}
	name := forge.RemoteName + "/" + target.Branch
	if err := h.pin.move(func() error { return target.TakeIn(ctx, theirs, h.Run.ScratchPath("pull"), "Merge "+name) }); err != nil {
		return fmt.Errorf("bring %s into %s: %w", name, target.Branch, err)
	}
	return nil
}

func (m *merging) openPull(ctx context.Context) (step protocol.MergeStep, err error) {
	if m.guest() {
		return step, errors.New("a worker opens no pull request; " + leadFromHome)
	}
	branch, epoch := m.worktreeOf(m.into, m.Task).Branch, m.ownEpoch()
	if err := forge.Open(m.into, m.run).PushFenced(ctx, epoch, branch, m.Commit); err != nil {
		return step, err
	}
	step = passed()
	step.URL, err = forge.Open(m.into, m.run).OpenPullRequest(ctx, branch, words.Line(m.task.Brief), plan.Goal(m.task))
	return step, err
}

// followPulls finds the pull requests that have ended. One that cannot be looked up stays open.
func (h *host) followPulls() {
	if h.guest() {
		return
	}
	for _, id := range h.work().Pulls {
		if err := h.followPull(read(h, func(s *plan.State) plan.Task { return *s.Task(id) })); err != nil && !errors.Is(err, errPinned) {
			h.feed.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf("Cannot follow the pull request of %s: %v", id, err)})
		}
	}
}

func (h *host) followPull(task plan.Task) error {
	target, err := h.target(h.ctx, task.Repo)
	if err != nil {
		return err
	}
	request, err := forge.Open(target, h.run).PullRequest(h.ctx, task.URL)
	if err != nil || request.State == "OPEN" {
		return err
	}
	end := protocol.PullEnd{Task: task.ID, Merged: request.State == "MERGED"}
	if end.Merged {
		if err := h.followRemote(h.ctx, target); err != nil {
			return err
		}
	}
	h.actForLead(protocol.Act{PullEnd: &end})
	return nil
}
