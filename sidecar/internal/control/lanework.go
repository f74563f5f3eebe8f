package control

import (
	"errors"
	"maps"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/gitdir"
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
		if view, ok := r.laneWorktree(run, lane.Name()); ok {
			views = append(views, view)
		}
	}
	return views
}

// LaneFiles is where the paths that a lane names are. It is nil for no lane, and once they are the run's own.
func (r *Run) LaneFiles(view protocol.RunView, task string) *protocol.WorktreeView {
	if view.Swarm == nil {
		return nil
	}
	for _, lane := range view.Swarm.Lanes {
		if lane.Task != task {
			continue
		}
		worktree, exists := r.laneWorktree(view.Run, task)
		if !exists && lane.State == protocol.TaskMerged && lane.Repo == "" {
			return nil
		}
		layout, _ := gitdir.Discover(r.Project.RepoDir(lane.Repo)) // with a repository that is gone, its top is the best guess
		worktree.Prefix, worktree.Elsewhere = strings.TrimSuffix(layout.Prefix, "/"), !exists
		return &worktree
	}
	return nil
}

// laneWorktree is where a task's worktree is, or would be.
func (r *Run) laneWorktree(run, task string) (_ protocol.WorktreeView, exists bool) {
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
