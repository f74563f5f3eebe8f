package engine

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/engine/prompt"
	"autodev/sidecar/internal/ledger"
)

// evidence is what the audit is given beside the goal.
func (e *engine) evidence(ctx context.Context) (evidence prompt.Evidence, err error) {
	base := e.state.Begin.Base
	evidence = prompt.Evidence{Base: base.Head, MoreMessages: e.state.UserTotal - len(e.state.UserPosts)}
	if evidence.Messages, err = ledger.PostsAt(e.Run, e.state.UserPosts...); err != nil {
		return evidence, err
	}
	if e.state.Checked(e.team.Config.Checks) {
		evidence.Checks = e.state.Checks.Results
	}
	now, err := e.snapshot(ctx)
	if err != nil {
		return evidence, err
	}
	if e.repo.Verify(ctx, now.Tree, base.Tree) != nil && base.Head != "" {
		if committed, err := e.repo.Committed(base.Head); err == nil {
			base = committed
		}
	}
	if evidence.Changes, err = e.repo.Changes(ctx, base, now); err != nil {
		return evidence, fmt.Errorf("compare the checkout with the run's start: %w", err)
	}
	filesOf := func(snapshot protocol.Snapshot) func(string) ([]byte, error) {
		return func(path string) ([]byte, error) { return e.repo.ReadFile(ctx, snapshot, path) }
	}
	evidence.Weakened = check.WeakenedTests(evidence.Changes, filesOf(base), filesOf(now))
	return evidence, nil
}
