package engine

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
)

// recordFound notes the files at a moment when no agent has them: on each side of a sleep,
// and after a crash or an error. What changes between two turns is not the team's work.
func (e *engine) recordFound(ctx context.Context) error {
	if e.job.Workspace.Head == LeaveHead || e.checkBranch(ctx) != nil {
		return nil //nolint:nilerr // The next step reports it, and another branch's files say nothing of the run.
	}
	now, err := e.snapshot(ctx)
	if err != nil || e.copying.rested && now == e.copying.found {
		return err
	}
	if err := e.save(ctx, now); err != nil {
		return err
	}
	e.copying.found = now
	return e.ledger.Record(protocol.Entry{Found: &now})
}

func (e *engine) savedName(files protocol.Snapshot) string {
	return fmt.Sprintf("%s/saved/%.12s", e.state.Begin.Run, files.Tree)
}

// save keeps from `git gc` the files on each side of a change that is not the team's, which a diff of the whole run leaves out.
func (e *engine) save(ctx context.Context, sides ...protocol.Snapshot) error {
	for _, files := range sides {
		if e.repoOptions.Checkpoints && files.Tree != e.state.Work.Kept.Tree {
			if err := e.repo.Pin(ctx, e.savedName(files), protocol.Snapshot{Head: files.Head, Tree: files.Tree}); err != nil {
				return err
			}
		}
	}
	return nil
}
