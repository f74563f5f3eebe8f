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
	var span protocol.Span
	mark := func(ctx context.Context, side *string) error {
		files, err := e.snapshot(ctx)
		if err != nil {
			return err
		}
		*side = files.Tree
		return e.ledger.Record(protocol.Entry{Edits: &span})
	}
	if err := mark(ctx, &span.From); err != nil {
		return err
	}
	return errors.Join(turn(), mark(context.WithoutCancel(ctx), &span.To))
}

// Inherited is what agents have committed in a run on its other machines.
type Inherited struct {
	// Base is the commit that the run began with, which may be older than this machine's part in it.
	Base string
	// Paths start at the project's folder. Unknown means that any file may be among them.
	Paths   []string
	Unknown bool
}

func (e *engine) inherited(ctx context.Context) Inherited {
	if e.job.Workspace.Inherited == nil {
		return Inherited{}
	}
	return e.job.Workspace.Inherited(ctx)
}

// agentsCommit is all that agents have changed since the run began, committed or
// not. It is nil if there is no hook to judge it.
func (e *engine) agentsCommit(ctx context.Context, now protocol.Snapshot) *check.Commit {
	hook := e.team.Hook()
	if hook == nil || !e.repo.IsRepository() {
		return nil
	}
	inherited := e.inherited(ctx)
	commit := &check.Commit{Hook: *hook, Copy: e.copyOf(forJudging, now), Setup: e.setup("copy-setup"), Base: cmp.Or(e.state.Pull.Base, inherited.Base, e.state.Begin.Base.Head)}
	if inherited.Unknown {
		return commit // every change is judged
	}
	edited := map[string]bool{}
	for _, path := range inherited.Paths {
		edited[path] = true
	}
	for _, span := range e.state.Edits.Spans {
		changes, err := e.repo.Changes(ctx, protocol.Snapshot{Tree: span.From}, protocol.Snapshot{Tree: cmp.Or(span.To, now.Tree)})
		if err != nil {
			return commit // likewise, once `git gc` has pruned a tree
		}
		for _, change := range changes {
			edited[change.Path] = true
		}
	}
	if len(edited) == 0 {
		return nil
	}
	commit.Only = func(path string) bool { return edited[path] }
	return commit
}
