package control

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
)

// refuseUnmerged keeps a restore from moving the files that lanes have built on.
func (r *Run) refuseUnmerged(ctx context.Context) error {
	tasks, err := readSwarm(ctx, r, func(swarm *plan.State) (tasks []string) {
		for _, task := range swarm.Tasks {
			if task.Lane.Attempt > 0 && !task.Dropped && swarm.StateOf(task.ID) != protocol.TaskMerged {
				tasks = append(tasks, task.ID)
			}
		}
		return tasks
	})
	if len(tasks) > 0 {
		return fmt.Errorf("nothing can be restored while lanes hold unmerged work (%s); let them merge, or have the lead drop them with `autodev send`", strings.Join(tasks, ", "))
	}
	if errors.Is(err, ErrNoSwarm) {
		return nil
	}
	return err
}

// addLaneSpend makes a view's spend the whole swarm's, as maxCostUsd counts it.
func addLaneSpend(view *protocol.RunView, lanes []protocol.LaneView) {
	by := map[string]protocol.Spend{}
	maps.Copy(by, view.SpendBy)
	for _, lane := range lanes {
		if lane.Spend.Turns > 0 {
			by["lane "+lane.Task], view.Spend = lane.Spend, view.Spend.Plus(lane.Spend)
		}
	}
	view.SpendBy = by
}

// laneWorktrees lists those that are still there. A task's goes when it merges.
func (r *Run) laneWorktrees(run string) (views []protocol.WorktreeView) {
	for _, lane := range r.Run.Lanes() {
		if view, ok := r.laneWorktree(run, lane.Name()); ok {
			views = append(views, view)
		}
	}
	return views
}

func (r *Run) laneWorktree(run, task string) (_ protocol.WorktreeView, exists bool) {
	w := runs.LaneWorktree(run, task)
	return protocol.WorktreeView{Path: r.WorktreePath(w), Branch: w.Branch()}, r.HasLaneWorktree(run, task)
}

// endLanes ends what a swarm's lanes were running when the daemon died. The caller holds the run's lock.
func (r *Run) endLanes() (err error) {
	for _, lane := range r.Run.Lanes() {
		err = errors.Join(err, ledger.EndLostStep(lane))
	}
	return err
}
