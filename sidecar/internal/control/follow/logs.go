// Package follow reads a run's thread and feed, or a lane's: in pages, or as they grow.
// Every surface follows a run through its Cursor.
package follow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/lead"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// Logs is the thread and the feed of a run, or of one of its lanes. A lane is steered only through its run.
type Logs struct {
	// Run is the folder that holds them.
	runs.Run
	Owner *control.Run
	// Task is empty for the run's own. Repo is the task's, as the config names it.
	Task, Repo string
	// board is set for a thread that another machine writes, of which the folder holds a copy.
	board *place.Place
}

// Own returns the run's own logs.
func Own(run *control.Run) Logs { return Logs{Run: run.Run, Owner: run} }

// Open returns the logs of the lane with this task, or with no task, the run's own.
func Open(ctx context.Context, run *control.Run, task string) (Logs, error) {
	if task == "" {
		return Own(run), nil
	}
	lane, err := findLane(ctx, run, task)
	if err != nil {
		return Logs{}, err
	}
	state, err := ledger.Read(run.Run)
	if err != nil {
		return Logs{}, err
	}
	at, err := run.Board(ctx, state.Begin.Run)
	if err != nil {
		return Logs{}, err
	}
	logs := Logs{Run: run.Lane(lane.Task), Owner: run, Task: lane.Task, Repo: lane.Repo}
	_, shared := run.Sharing(state.Begin.Run)
	if !shared { // The user deletes that record to give up on a remote that is gone.
		if shared, err = at.Thread(lane.Task).Begun(ctx); err != nil {
			return Logs{}, err
		}
	}
	switch here := !shared || lane.Host == run.MachineName(); {
	case here && lane.Task == protocol.Lead:
		return Own(run), nil
	case here:
		return logs, nil
	}
	logs.Run, logs.board = at.Copy(run.Run, lane.Task), &at
	return logs, at.CopyThread(ctx, run.Run, lane.Task)
}

func findLane(ctx context.Context, run *control.Run, task string) (none protocol.LaneView, err error) {
	record, err := lead.Record(ctx, run)
	if err != nil {
		return none, err
	}
	if epochs := record.Epochs; strings.EqualFold(task, protocol.Lead) && len(epochs) > 0 {
		return protocol.LaneView{Task: protocol.Lead, Host: epochs[len(epochs)-1].To.Host}, nil
	}
	var tasks []string
	for _, lane := range record.Lanes {
		if strings.EqualFold(lane.Task, strings.TrimSpace(task)) {
			return lane, nil
		}
		tasks = append(tasks, lane.Task)
	}
	if len(tasks) == 0 {
		return none, fmt.Errorf("there is no task %.60q, as the lead has no plan yet", task)
	}
	return none, fmt.Errorf("the plan has no task %.60q; its tasks are %s", task, strings.Join(tasks, ", "))
}

// Elsewhere reports whether another machine writes these logs.
func (l Logs) Elsewhere() bool { return l.board != nil }

// view is the run's, with a lane's own thread, turn, spend, needs and worktree.
func (l Logs) view() (protocol.RunView, error) {
	view, err := l.Owner.Status()
	if err != nil || l.Task == "" {
		return view, err
	}
	state, err := ledger.Read(l.Run)
	if err != nil {
		return view, err
	}
	view.Seq, view.SpendBy, view.Spend = state.Seq, state.Spent, protocol.Spend{}
	view.Worktree = cmp.Or(l.Owner.LaneFiles(view, l.Task), view.Worktree)
	view.Speaking, view.Swarm, view.Queued, view.Unread = nil, nil, []protocol.QueuedMessage{}, state.NotRead
	view.NeedsYou = slices.DeleteFunc(view.NeedsYou, func(need protocol.Need) bool { return need.Lane != l.Task })
	for _, spend := range state.Spent {
		view.Spend = view.Spend.Plus(spend)
	}
	if view.Alive && state.Turn != nil {
		view.Speaking = &protocol.Speaking{Launch: state.Turn.Launch, Since: state.Turn.Since}
	}
	return view, nil
}
