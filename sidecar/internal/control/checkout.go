package control

import (
	"context"
	"fmt"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/memory"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/workspace"
)

// CheckBranch refuses to act on a checkout that has left the branch of a run that has begun.
func (r *Run) CheckBranch(ctx context.Context) error {
	state, err := ledger.Read(r.Run)
	if err != nil || state.Branch == nil {
		return err
	}
	checkout, err := workspace.OpenCheckout(ctx, r.Run, protocol.Config{})
	if err != nil {
		return nil // A start makes a missing worktree again, on its branch.
	}
	defer checkout.Close()
	now, on, err := checkout.IsOn(ctx, state.Branch.Name, state.Work.Left.Head)
	if err != nil || on {
		return err
	}
	return state.OffBranch(now)
}

// VetFolder refuses what the project's folder must not hold. It comes before
// anything reads that folder whole, which would take long over a huge memory.
func (r *Run) VetFolder(ctx context.Context) error {
	if err := memory.Of(r.Project).Vet(); err != nil {
		return err
	}
	home, inside := r.Project.HomeInside()
	if !inside {
		return nil
	}
	root, err := repo.Open(ctx, r.Project.Root, workspace.RepoOptions(r.Run, protocol.Config{}))
	if err != nil {
		return err
	}
	defer root.Close()
	if ignored, err := root.Ignores(ctx, nil, []string{filepath.ToSlash(home) + "/"}); err == nil && ignored[0] {
		return nil
	}
	return fmt.Errorf("AutoDev's records are in %s, inside the project, where they would be committed and restored as its files; "+
		"set %s to a folder outside it, or list that folder in .gitignore", r.Project.Home(), project.EnvHome)
}

// PendingView shows uncommitted changes.
func PendingView(pending repo.Pending) *protocol.BaselineView {
	return &protocol.BaselineView{Branch: pending.Branch, Changes: append([]protocol.Change{}, pending.Changes...), LeftOut: pending.LeftOut}
}
