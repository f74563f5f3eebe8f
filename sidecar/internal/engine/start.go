package engine

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// start brings the run from wherever it was left to where it can take a step.
func (e *engine) start(ctx context.Context) (err error) {
	if err := e.ledger.Record(protocol.Entry{Daemon: new(proc.Self())}); err != nil {
		return err
	}
	if err := e.ledger.CloseLostStep(); err != nil {
		return err
	}
	if err := journal.MkdirAll(e.inbox.Dir); err != nil {
		return err
	}
	if e.inboxChanged, err = journal.Watch(ctx, e.inbox.Dir); err != nil {
		return err
	}
	if err := e.reload(ctx); err != nil {
		return err
	}
	e.reinstateAccounts()
	if err := e.checkBranch(ctx); err != nil {
		return err
	}
	if err := e.Run.OpenMemory().Ensure(); err != nil {
		return err
	}
	if err := e.baseline(ctx); err != nil {
		return err
	}
	if e.state.Started() {
		e.resumeCopying()
	}
	now, err := e.snapshot(ctx)
	switch left := e.state.Work.Left; {
	case err != nil:
		return err
	case !e.state.Started():
		return e.begin(ctx, now)
	case left.Tree != "":
		return e.takeOverChanges(ctx, left, now)
	}
	if err := e.recordFound(ctx); err != nil {
		return err
	}
	return e.discountUncovered(ctx, now)
}

// baseline commits what is uncommitted, unless HEAD must stay where it is.
func (e *engine) baseline(ctx context.Context) error {
	if e.job.Workspace.Head == LeaveHead {
		return nil
	}
	if operation := e.repo.Unfinished(); operation != "" {
		if e.state.OwnsUnfinished() {
			return nil // the next speaker is told
		}
		return &repo.UnfinishedError{Operation: operation}
	}
	if e.mustNotCommit() {
		return nil
	}
	if done, err := workspace.CommitAroundSetUp(ctx, e.Run, e.team.Config); done || err != nil {
		return err
	}
	baseline, err := e.repo.Baseline(ctx)
	if err != nil {
		return err
	}
	if baseline.Commit != "" {
		e.Note("Committed the uncommitted changes as baseline %.7s.", baseline.Commit)
	}
	if baseline.Staged != "" {
		e.Warn("Staged content that was neither committed nor on disk is kept; `%s` prints a file from it.", e.repo.ShowCommand(baseline.Staged))
	}
	return e.nameLeftOut(baseline.LeftOut)
}

// mustNotCommit is true while a commit would change what was approved, or take agents' work past the hook.
func (e *engine) mustNotCommit() bool {
	return e.state.HoldsBaseline() || e.state.AwaitsHook(e.team.Config)
}

// takeOverChanges deals with what the user has changed since the run left the checkout.
func (e *engine) takeOverChanges(ctx context.Context, left, now protocol.Snapshot) error {
	// With no baseline and no checkpoint, the next turn could overwrite the only copy.
	if now.Tree != left.Tree && e.mustNotCommit() && e.repoOptions.Checkpoints && e.repo.IsRepository() {
		name := e.savedName(now)
		if err := e.repo.Pin(ctx, name, now); err != nil {
			return err
		}
		e.Note("Your changes are not committed, as HEAD must stay where it is. `%s` prints a file as you left it.", e.repo.ShowCommand(name))
	}
	return e.discountChanges(ctx, left, now)
}

func (e *engine) begin(ctx context.Context, base protocol.Snapshot) error {
	run := e.Run.AddedID()
	if run != e.Run.Name() { // a lane has an id of its own
		run = runs.NewID()
	}
	if err := e.repo.Keep(ctx, run, 0, base); err != nil {
		return err
	}
	if err := e.ledger.Record(protocol.Entry{Begin: &protocol.Begin{Run: run, Goal: words.Digest(e.team.Goal), Base: base}}); err != nil {
		return err
	}
	return e.checkBranch(ctx)
}
