package control

import (
	"errors"
	"maps"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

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
	for _, lane := range r.Lanes() {
		if view, ok := r.LaneWorktree(run, lane.Name()); ok {
			views = append(views, view)
		}
	}
	return views
}

// LaneWorktree is where a task's worktree is, or would be.
func (r *Run) LaneWorktree(run, task string) (_ protocol.WorktreeView, exists bool) {
	w := runs.LaneWorktree(run, task)
	return protocol.WorktreeView{Path: r.WorktreePath(w), Branch: w.Branch()}, r.HasLaneWorktree(run, task)
}

// endLanes ends what a swarm's lanes were running when the daemon died. The caller holds the run's lock.
func (r *Run) endLanes() (err error) {
	for _, lane := range r.Lanes() {
		err = errors.Join(err, ledger.EndLostStep(lane))
	}
	return err
}
