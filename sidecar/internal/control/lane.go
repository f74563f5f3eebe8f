package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/ledger"
)

// Logs is a run's thread, feed and diffs, or a lane's. A lane is steered only through its run.
type Logs interface {
	LastPost() (int64, error)
	LastEvent() (int64, error)
	EachPost(after int64, each func(protocol.Post) error) (int64, error)
	EachEvent(after int64, each func(protocol.Event) error) (int64, error)
	FollowPosts(ctx context.Context, after int64, each func(protocol.Post) error) error
	FollowEvents(ctx context.Context, after int64, each func(protocol.Event) error) error
	Thread(protocol.PageParams) (protocol.PostPage, error)
	Feed(protocol.PageParams) (protocol.EventPage, error)
	Subscribe(ctx context.Context, from protocol.SubscribeParams, each func(protocol.Update) error) error
	Diff(context.Context, protocol.DiffParams) (protocol.CheckpointDiff, error)
	FileContent(context.Context, protocol.FileVersion) (protocol.FileContent, error)
}

// lane marks a Run whose folder is a lane's.
type lane struct {
	task string
	// repo is the task's, as the config names it; empty for the project's own.
	repo string
	of   *Run
}

// Logs returns those of the lane with this task, or with no task, the run's own.
func (r *Run) Logs(ctx context.Context, task string) (Logs, error) {
	if task == "" {
		return r, nil
	}
	state, err := ledger.Read(r.Run)
	if err != nil {
		return nil, err
	}
	record, err := r.Lead(ctx)
	if err != nil {
		return nil, err
	}
	if epochs := record.Epochs; strings.EqualFold(task, protocol.Lead) && len(epochs) > 0 {
		return r.logsOn(ctx, state.Begin.Run, protocol.LaneView{Task: protocol.Lead, Host: epochs[len(epochs)-1].To.Host})
	}
	tasks := []string{}
	for _, l := range record.Lanes {
		if strings.EqualFold(l.Task, strings.TrimSpace(task)) {
			return r.logsOn(ctx, state.Begin.Run, l)
		}
		tasks = append(tasks, l.Task)
	}
	if len(tasks) == 0 {
		return nil, fmt.Errorf("there is no task %.60q, as the lead has no plan yet", task)
	}
	return nil, fmt.Errorf("the plan has no task %.60q; its tasks are %s", task, strings.Join(tasks, ", "))
}

// laneStatus is the run's view, with the lane's own thread, turn, spend, needs and worktree.
func (r *Run) laneStatus() (protocol.RunView, error) {
	view, err := r.lane.of.Status()
	if err != nil {
		return view, err
	}
	state, err := ledger.Read(r.Run)
	if err != nil {
		return view, err
	}
	view.Seq, view.SpendBy, view.Spend = state.Seq, state.Spent, protocol.Spend{}
	view.Speaking, view.Swarm, view.Queued = nil, nil, []protocol.Request{}
	view.NeedsYou = slices.DeleteFunc(view.NeedsYou, func(need protocol.Need) bool { return need.Lane != r.lane.task })
	if worktree, ok := r.lane.of.laneWorktree(view.Run, r.lane.task); ok {
		view.Worktree = &worktree
	}
	for _, spend := range state.Spent {
		view.Spend = view.Spend.Plus(spend)
	}
	if view.Alive && state.Turn != nil {
		view.Speaking = &protocol.Speaking{Launch: state.Turn.Launch, Since: state.Turn.Since}
	}
	return view, nil
}

// watchBoard follows the log of the view's swarm, and reports whether it has only now begun to.
func (c *Changes) watchBoard(ctx context.Context, view protocol.RunView) (began bool, err error) {
	led := slices.ContainsFunc(view.Participants, func(m protocol.Member) bool { return m.Lead })
	run := c.run
	if run.lane != nil {
		run = run.lane.of
	}
	// A swarm is known to be on etcd only a moment after its run has begun.
	_, shared := run.Sharing(view.Run)
	if !led || view.Run == "" || view.Run == c.boardRun && shared == c.boardShared {
		return false, nil
	}
	at, err := run.place(ctx, view.Run)
	if errors.Is(err, board.ErrUnreachable) {
		return false, nil // The view says so, and the next change tries again.
	} else if err != nil {
		return false, err
	}
	c.dropBoard()
	ctx, c.dropBoard = context.WithCancel(ctx)
	if c.board, err = at.Acts().Watch(ctx); err != nil {
		return false, fmt.Errorf("watch the swarm's board: %w", err)
	}
	c.boardRun, c.boardShared = view.Run, shared
	return true, nil
}
