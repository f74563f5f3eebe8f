package control

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

const nextMerge = "autodev merge"

// ErrInPlace refuses to move a run that has begun in the user's checkout.
var ErrInPlace = errors.New("this run began in your checkout, and cannot move to a worktree; " +
	"go on without --worktree, or begin afresh with `autodev new-run`")

// UseWorktree gives a run that has not begun a worktree of its own, which its
// first start makes.
func (r *Run) UseWorktree(ctx context.Context) error {
	if err := r.Authorize(); err != nil {
		return err
	}
	lock, err := r.lockStopped(ctx)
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
	lock, err := r.lockStopped(ctx)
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
	if !alive(state) && state.Seq > w.Merged && !holdsMerge(state) {
		view.Merge = nextMerge
	}
	return view, nil
}

// holdsMerge is true while a commit in the worktree would change what an approved push ships.
func holdsMerge(state *rules.State) bool {
	return state.HoldsBaseline() && state.Status != protocol.Completed
}

// WorktreeFate is what NewRun would do with the run's worktree; nil if it has none.
func (r *Run) WorktreeFate(ctx context.Context) (*protocol.WorktreeView, error) {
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

// MergePlan is the branch that Merge would commit on, and the user's changes that it would leave uncommitted.
func (r *Run) MergePlan(ctx context.Context, branch string) (protocol.BaselineView, error) {
	if _, _, err := r.mergeable(branch); err != nil {
		return protocol.BaselineView{}, err
	}
	team, _, err := r.team()
	if err != nil {
		return protocol.BaselineView{}, err
	}
	pending, err := workspace.Uncommitted(ctx, r.Run, team.Config)
	return *pendingView(repo.Pending{Branch: pending.Branch, Changes: pending.Changes}), err
}

// Merge brings the work of the run's worktree into the user's checkout, or with
// a branch, that of an archived run's.
func (r *Run) Merge(ctx context.Context, branch string) (protocol.MergeResult, error) {
	w, state, err := r.mergeable(branch)
	if err != nil {
		return protocol.MergeResult{}, err
	}
	team, _, err := r.team()
	if err != nil {
		return protocol.MergeResult{}, err
	}
	lock, err := r.lockStopped(ctx)
	if err != nil {
		return protocol.MergeResult{}, err
	}
	defer lock.Close()
	if err := r.passHook(ctx, w, state, team.Config); err != nil {
		return protocol.MergeResult{}, err
	}
	if ctx, err = pointOfNoReturn(ctx); err != nil {
		return protocol.MergeResult{}, err
	}
	result, err := workspace.Merge(ctx, r.Run, w, team.Config)
	if current, _ := r.Worktree(); err == nil && current != nil && current.Name == w.Name {
		current.Merged = state.Seq
		err = r.SetWorktree(*current)
	}
	return result, err
}

// mergeable finds the worktree that branch names, if the user may merge it now.
func (r *Run) mergeable(branch string) (none runs.Worktree, state *rules.State, err error) {
	if err := r.Authorize(); err != nil {
		return none, nil, err
	}
	if state, err = ledger.Read(r.Run); err != nil {
		return none, nil, err
	}
	w, err := r.Worktree()
	switch {
	case err != nil:
		return none, nil, err
	case alive(state):
		return none, nil, errors.New("the run is still running; wait for it, or run `autodev pause` first")
	case branch != "" && (w == nil || w.Branch() != branch):
		archived, err := runs.ArchivedWorktree(r.Project, branch)
		return archived, state, err
	case w == nil:
		return none, nil, errors.New("this run has no worktree to merge; for an archived run's, name its branch, which `git branch --list \"autodev/*\"` shows")
	case holdsMerge(state):
		return none, nil, errors.New("a gate is open or its approval unused, and merging could change what it ships; settle it first")
	}
	return *w, state, nil
}

func pendingView(pending repo.Pending) *protocol.BaselineView {
	return &protocol.BaselineView{Branch: pending.Branch, Changes: append([]protocol.Change{}, pending.Changes...), LeftOut: pending.LeftOut}
}
