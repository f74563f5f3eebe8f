package engine

import (
	"context"
	"fmt"
	"path/filepath"

	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/workspace"
)

// baseFigure is what check i measures on the run's base, or nil. The opening
// figure comes first: it had the ignored files that a scratch worktree lacks.
func (e *engine) baseFigure(ctx context.Context, digest string, i int) (*float64, error) {
	if opening := e.state.OpeningChecks; opening != nil && opening.Digest == digest && opening.Results[i].Figure != nil {
		return opening.Results[i].Figure, nil
	}
	config, commit := e.team.Config, e.state.Begin.Base.Head
	if commit == "" || !config.Checkpoints {
		return nil, nil
	}
	target, err := workspace.OpenTarget(ctx, e.checkout, "HEAD", workspace.RepoOptions(e.Project, config))
	if err != nil {
		return nil, err
	}
	scratch, err := target.Scratch(ctx, filepath.Join(e.Project.Dir, "base"), commit)
	if err != nil {
		return nil, err
	}
	defer scratch.Discard(ctx) //nolint:errcheck // the next one replaces what is left
	log := filepath.Join(e.Project.ChecksDir(), fmt.Sprintf("base-%d.log", i+1))
	result, err := check.Run(ctx, config.Checks[i], scratch.Dir, e.environment(nil), log)
	return result.Figure, err
}
