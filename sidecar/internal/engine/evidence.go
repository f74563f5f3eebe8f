package engine

import (
	"context"
	"fmt"
	"strings"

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
	if evidence.Changes, err = e.repo.Changes(ctx, e.firstFiles(ctx, now), now); err != nil {
		return evidence, fmt.Errorf("compare the checkout with the run's start: %w", err)
	}
	yardstick, err := e.yardstick(ctx, now)
	for _, file := range yardstick.Files {
		evidence.Weakened = append(evidence.Weakened, strings.Join(append([]string{fmt.Sprintf("%s %q", file.Kind, file.Path)}, file.Findings...), "; "))
	}
	return evidence, err
}
