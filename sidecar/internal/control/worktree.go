package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

const nextMerge = "autodev merge"

// UseWorktree gives a run that has not begun a worktree of its own, which its
// first start makes.
func (r *Run) UseWorktree(ctx context.Context) error {
	if err := r.Authorize(); err != nil {
		return err
	}
	lock, err := r.LockStopped(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := r.FinishArchive(); err != nil {
		return err
	}
	if w, err := r.Worktree(); err != nil || w != nil {
		return err
	}
	if state, err := ledger.Read(r.Run); err != nil || state.Started() {
		return cmp.Or(err, ErrInPlace)
	}
	return r.SetWorktree(runs.Worktree{Name: time.Now().Format("20060102-") + strings.ToLower(rand.Text()[:6])})
}

// makeWorktree makes the run's worktree, if it should have one that is not there.
func (r *Run) makeWorktree(ctx context.Context, config protocol.Config) error {
	if w, err := r.Worktree(); err != nil || w == nil || r.HasFiles(*w) {
		return err
	}
	lock, err := r.LockStopped(ctx)
	if err != nil {
		if _, missing := r.Checkout(); missing == nil {
			return nil // a start beside this one made it
		}
		return err
	}
	defer lock.Close()
	return workspace.Make(ctx, r.Run, config)
}

// worktreeView is nil for a run in the user's checkout.
func (r *Run) worktreeView(state *rules.State) (*protocol.WorktreeView, error) {
	w, err := r.Worktree()
	if err != nil || w == nil {
		return nil, err
	}
	view := r.describe(*w, "")
	if !Alive(state) && state.Seq > w.Merged && !HoldsMerge(state) {
		view.Merge = nextMerge
	}
	return view, nil
}

// HoldsMerge is true while a commit in the worktree would change what an approved push ships.
func HoldsMerge(state *rules.State) bool {
	return state.HoldsBaseline() && state.Status != protocol.Completed
}

// WorktreeFate is what NewRun would do with the run's worktree; nil if it has none.
func (r *Run) WorktreeFate(ctx context.Context) (*protocol.WorktreeView, error) {
	if r.AddedID() != "" {
		return nil, ErrAdded
	}
	w, err := r.Worktree()
	if err != nil || w == nil {
		return nil, err
	}
	return r.describe(*w, workspace.WhyKeep(ctx, r.Run, *w)), nil
}

// describe takes the reason that the worktree outlives its run, if it does.
func (r *Run) describe(w runs.Worktree, whyKept string) *protocol.WorktreeView {
	view := &protocol.WorktreeView{Path: r.WorktreePath(w), Branch: w.Branch(), Prefix: w.Prefix, Missing: !r.HasFiles(w), Kept: whyKept}
	if whyKept == workspace.WhyUnmerged {
		view.Merge = nextMerge + " " + w.Branch()
	}
	return view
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
