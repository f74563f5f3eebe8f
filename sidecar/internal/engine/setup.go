package engine

import (
	"cmp"
	"context"

	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/workspace"
)

// setup is how the run's workspaces are set up. log is kept with those of the checks.
func (e *engine) setup(log string) workspace.Setup {
	return check.Setup(e.team.Config, e.shell(nil), e.checkLog(log))
}

// setUpWorktree readies a new worktree before the first step in it. What that
// changes is not the team's work.
func (e *engine) setUpWorktree(ctx context.Context) error {
	if !workspace.AwaitsSetUp(e.Run) {
		return nil
	}
	e.note("Setting up the worktree.")
	before, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	setup := e.setup("setup")
	setup.Tell = func(text string) { e.note("%s", text) }
	if err := workspace.SetUpRun(ctx, e.Run, e.team.Config, setup); err != nil {
		return cmp.Or(ctx.Err(), err) // a stop is no failure
	}
	after, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	if err := e.discountChanges(ctx, before, after); err != nil {
		return err
	}
	return e.keepFirstCopies(ctx, after)
}
