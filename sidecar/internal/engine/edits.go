package engine

import (
	"cmp"
	"context"
	"errors"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
)

// markEdits records the files on each side of a turn, so that a hook judges only what agents changed.
func (e *engine) markEdits(ctx context.Context, turn func() error) error {
	if e.team.Hook() == nil {
		return turn()
	}
	before, err := e.snapshot(ctx)
	if err == nil {
		err = e.ledger.Record(protocol.Entry{Edits: &protocol.Span{From: before.Tree}})
	}
	if err != nil {
		return err
	}
	turnErr := turn()
	after, err := e.snapshot(context.WithoutCancel(ctx))
	if err == nil {
		err = e.ledger.Record(protocol.Entry{Edits: &protocol.Span{From: before.Tree, To: after.Tree}})
	}
	return errors.Join(turnErr, err)
}

// agentsCommit is all that agents have changed since the run began, committed or
// not. It is nil if there is no hook to judge it.
func (e *engine) agentsCommit(ctx context.Context, now protocol.Snapshot) *check.Commit {
	hook := e.team.Hook()
	if hook == nil || len(e.state.Edits.Spans) == 0 || !e.repo.IsRepository() {
		return nil
	}
	commit := &check.Commit{Hook: *hook, Copy: e.copyOf(now), Setup: e.setup("copy-setup"), Base: e.state.Begin.Base.Head}
	edited := map[string]bool{}
	for _, span := range e.state.Edits.Spans {
		changes, err := e.repo.Changes(ctx, protocol.Snapshot{Tree: span.From}, protocol.Snapshot{Tree: cmp.Or(span.To, now.Tree)})
		if err != nil {
			return commit // `git gc` has pruned a tree, so every change is judged
		}
		for _, change := range changes {
			edited[change.Path] = true
		}
	}
	commit.Only = func(path string) bool { return edited[path] }
	return commit
}
