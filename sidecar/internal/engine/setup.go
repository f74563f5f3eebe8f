package engine

import (
	"cmp"
	"context"
	"errors"

	"autodev/shared/protocol"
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
	e.Note("Setting up the worktree.")
	before, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	setup := e.setup("setup")
	setup.Tell = func(text string) { e.Note("%s", text) }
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

// setUpThatTheWorkBreaks is nil unless err is a laneSetup's, and that fails again with the work but passes on the base.
func (e *engine) setUpThatTheWorkBreaks(ctx context.Context, err error) *protocol.CheckResult {
	if _, failed := errors.AsType[check.SetupError](err); !failed {
		return nil
	}
	work, err := e.snapshot(ctx)
	if err != nil {
		return nil
	}
	// Both use one copy, where the failure leaves nothing by which the base's set-up could be skipped.
	setUp := func(files protocol.Snapshot, log string) error {
		kept := e.copyOf(forJudging, files)
		defer kept.Release()
		_, err := kept.Make(ctx, e.setup(log))
		return err
	}
	failure, failed := errors.AsType[check.SetupError](setUp(work, "work-setup"))
	if !failed || setUp(e.base(ctx), "base-setup") != nil {
		return nil
	}
	return new(protocol.CheckResult(failure))
}

// unlessTheWorkBrokeSetUp gives the error of a step that judges a claim, or else sends the work back as a check would.
func (e *engine) unlessTheWorkBrokeSetUp(ctx context.Context, err error) error {
	if e.state.Claim == nil {
		return err
	}
	if broken := e.setUpThatTheWorkBreaks(ctx, err); broken != nil {
		_, err = e.ledger.Post(e.state.FailedChecksPost(*broken))
	}
	return err
}
