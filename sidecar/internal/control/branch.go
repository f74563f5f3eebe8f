package control

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/workspace"
)

// checkBranch refuses to act on a checkout that has left the branch of a run that has begun.
func (r *Run) checkBranch(ctx context.Context) error {
	state, err := ledger.Read(r.Run)
	if err != nil || state.Branch == nil {
		return err
	}
	checkout, err := workspace.OpenCheckout(ctx, r.Run, protocol.Config{})
	if err != nil {
		return nil //nolint:nilerr // A start makes a missing worktree again, on its branch.
	}
	defer checkout.Close()
	now, on, err := checkout.IsOn(ctx, state.Branch.Name, state.Work.Left.Head)
	if err != nil || on {
		return err
	}
	return state.OffBranch(now)
}
