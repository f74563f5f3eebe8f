package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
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

func (r *Run) describeWorktree(w runs.Worktree) *protocol.WorktreeView {
	return &protocol.WorktreeView{Path: r.WorktreePath(w), Branch: w.Branch(), Prefix: w.Prefix, Missing: !r.HasFiles(w)}
}

// worktreeView is nil for a run in the user's checkout.
func (r *Run) worktreeView(state *rules.State) (*protocol.WorktreeView, error) {
	w, err := r.Worktree()
	if err != nil || w == nil {
		return nil, err
	}
	view := r.describeWorktree(*w)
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
	return r.fate(*w, workspace.WhyKeep(ctx, r.Run, *w)), nil
}

func (r *Run) fate(w runs.Worktree, whyKept string) *protocol.WorktreeView {
	view := r.describeWorktree(w)
	if view.Kept = whyKept; whyKept == workspace.WhyUnmerged {
		view.Merge = nextMerge + " " + w.Branch()
	}
	return view
}
