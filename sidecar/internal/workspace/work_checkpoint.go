package workspace

import (
	"context"
	"errors"

	"autodev/sidecar/internal/repo/gitcli"
)

// Checkpoint returns a commit, on no branch, of all the lane's work, committed
// or not. It holds nothing that Commit would leave out, and so may be shared.
func (l Lane) Checkpoint(ctx context.Context) (string, error) {
	all, err := l.newWork(ctx, "autodev: checkpoint of "+l.Branch)
	return all.Uncommitted, err
}

// Rebuild makes the lane as it was at a checkpoint, unless that is done: what
// was uncommitted is so again, and so is an unfinished merge. Whatever this
// clone had of the lane is kept under refs/autodev/replaced/; it refuses if no
// commit can hold that.
func (l Lane) Rebuild(ctx context.Context, checkpoint string, setup Setup) error {
	made, err := l.record()
	if err != nil || made != nil && made.Checkpoint == checkpoint {
		return err
	}
	tip, err := l.target.git.Run(ctx, "rev-parse", "--verify", "--end-of-options", checkpoint+"^1")
	if err != nil {
		return err
	}
	old := l.target.git.Commit(ctx, gitcli.Heads+l.Branch)
	if made != nil {
		if old, err = l.Checkpoint(ctx); err != nil {
			return err
		}
	}
	if old != "" && old != tip {
		if err := l.target.git.Finish(ctx, "update-ref", "--no-deref", "refs/autodev/replaced/"+old, old); err != nil {
			return err
		}
	}
	if err := l.checkOut(ctx, tip); err != nil {
		return err
	}
	if err := l.unpack(ctx, checkpoint, tip); err != nil {
		return err
	}
	if err := l.store(record{Unfinished: true, Checkpoint: checkpoint}); err != nil {
		return err
	}
	return l.SetUp(ctx, setup)
}

func (l Lane) unpack(ctx context.Context, checkpoint, tip string) error {
	err := errors.Join(
		l.git.Do(ctx, "read-tree", "--reset", "-u", checkpoint),
		l.git.Finish(ctx, "reset", "--quiet", "--soft", tip, "--"), // staged, so that a file added by force stays tracked
	)
	merging := l.git.Commit(ctx, checkpoint+"^2")
	if err != nil || merging == "" {
		return err
	}
	return l.git.SetMergeHead(ctx, merging)
}
