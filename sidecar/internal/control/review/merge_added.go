package review

import (
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// withBranchOf is the added run that works on branch, if one does, and else run.
func withBranchOf(run *control.Run, branch string) *control.Run {
	if branch == "" {
		return run
	}
	for _, added := range runs.Added(run.Project) {
		if (runs.Worktree{Name: added.Name()}).Branch() == branch {
			return run.At(added)
		}
	}
	if run.AddedID() != "" {
		return run.Current()
	}
	return run
}

// sharesCheckout reports whether this is an added run, whose work would go where the current run works.
func sharesCheckout(run *control.Run) bool {
	w, _ := run.Current().Worktree()
	return run.AddedID() != "" && w == nil
}

// checkoutIsFree refuses to merge an added run while another is using the user's checkout.
func checkoutIsFree(run *control.Run) error {
	state, _ := ledger.Read(run.Current().Run) // A damaged run is not at work.
	if !sharesCheckout(run) || state == nil {
		return nil
	}
	switch id := state.Begin.Run; {
	case control.Alive(state):
		return errors.New("nothing was merged, as another run is working in your checkout; wait for it, or run `autodev pause --run " + id + "` first")
	case control.HoldsMerge(state):
		return errors.New("nothing was merged, as that could change what a gate of the run in your checkout ships; `autodev status --run " + id + "` shows it")
	}
	return nil
}

// retire removes the worktree of an added run that has completed and is merged, unless something
// would be lost or its pull request needs it. The caller holds the run's lock.
func retire(ctx context.Context, run *control.Run, w runs.Worktree) (*protocol.WorktreeView, error) {
	if run.AddedID() == "" {
		return nil, nil
	}
	if order, err := run.Order(); err != nil || order.Pull != nil || run.CheckUnfinished() == nil {
		return nil, err
	}
	return removeWorktree(ctx, run, w)
}

func removeWorktree(ctx context.Context, run *control.Run, w runs.Worktree) (*protocol.WorktreeView, error) {
	// The record comes first, so that a kill cannot leave a worktree that seems lost.
	w.Retired = true
	if err := run.SetWorktree(w); err != nil {
		return nil, err
	}
	fate := &protocol.WorktreeView{Path: run.WorktreePath(w), Branch: w.Branch(), Prefix: w.Prefix, Kept: workspace.Retire(ctx, run.Run, w)}
	if fate.Kept != "" {
		w.Retired = false
		return fate, run.SetWorktree(w)
	}
	// The run counts as merged only now that its files are gone, and this write tells those who watch it.
	return fate, errors.Join(run.SetWorktree(w), run.RemoveCaches())
}
