package engine

import (
	"context"
	"fmt"
	"time"

	"autodev/shared/protocol"
)

// A process that the agent left running can trip a snapshot, so it gets a few tries.
const (
	snapshotAttempts = 3
	snapshotRetry    = 100 * time.Millisecond
)

func (e *engine) snapshot(ctx context.Context) (protocol.Snapshot, error) {
	if err := e.checkRoot(); err != nil {
		return protocol.Snapshot{}, err
	}
	snapshot, err := e.repo.Snapshot(ctx)
	for attempt := 1; err != nil && attempt < snapshotAttempts; attempt++ {
		select {
		case <-ctx.Done():
			return snapshot, ctx.Err()
		case <-time.After(snapshotRetry):
		}
		snapshot, err = e.repo.Snapshot(ctx)
	}
	if err != nil {
		return snapshot, fmt.Errorf("read the checkout: %w", err)
	}
	e.repo.LearnSecrets(e.ledger.Secrets)
	snapshot.Unfinished = e.repo.Unfinished()
	e.copying.unkept = e.copying.unkept || snapshot.Copies != e.state.Work.Kept.Copies && !e.copying.rested
	e.nameUncopied()
	return snapshot, e.nameLeftOut(e.repo.LeftOut())
}

// checkpoint keeps the snapshot of a post that is about to be stored, if the
// files have changed since the last that was kept.
func (e *engine) checkpoint(ctx context.Context, post *protocol.Post) error {
	e.copying.unkept = post.From == protocol.System // the turn goes on after such a post
	if kept := e.state.Work.Kept; !e.repoOptions.Checkpoints || post.Snapshot.Tree == kept.Tree && post.Snapshot.Copies == kept.Copies {
		return nil
	}
	post.Checkpoint = true
	return e.repo.Keep(ctx, e.state.Begin.Run, e.state.Seq+1, post.Snapshot)
}
