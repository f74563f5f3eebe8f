package engine

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/check"
	"autodev/sidecar/internal/workspace"
)

// The purposes that a run has scratch copies for. Each copy has one use at a time.
const (
	// forJudging is where a judge works, and where checks run on other files than the checkout's.
	forJudging = "judge"
	// forProving is the only one that ever holds a proof.
	forProving = "proof"
)

// scratchCopy is a copy of the checkout with these files and its dependencies, and nothing that an earlier use left.
func (e *engine) scratchCopy(purpose string, files protocol.Snapshot) check.Place {
	return func(ctx context.Context) (string, func(), error) {
		scratch, err := e.copyOf(purpose, files).Make(ctx)
		if err == nil {
			err = scratch.SetUp(ctx, e.setup(purpose+"-setup"))
		}
		return scratch.Dir, func() { _ = scratch.Discard(ctx) }, err // the next one replaces what is left
	}
}

func (e *engine) copyOf(purpose string, files protocol.Snapshot) workspace.Copy {
	return workspace.Copy{Of: e.job.Workspace.Dir, Path: e.Run.ScratchPath(purpose), Files: files, Options: e.repoOptions}
}
