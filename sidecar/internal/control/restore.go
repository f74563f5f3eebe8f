package control

import (
	"cmp"
	"context"
	"errors"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/restore"
	"autodev/sidecar/internal/rules"
)

// ErrStalePreview refuses a restore that would make other changes than the user saw.
var ErrStalePreview = errors.New("the files have changed since you saw what would be restored, so nothing was restored; try again")

// PreviewRestore is what Restore would do now. It changes no file, and pauses nothing.
func (r *Run) PreviewRestore(ctx context.Context, target protocol.RestoreTarget) (protocol.RestorePreview, error) {
	if err := r.Authorize(); err != nil {
		return protocol.RestorePreview{}, err
	}
	state, err := ledger.Read(r.Run)
	if err != nil {
		return protocol.RestorePreview{}, err
	}
	checkout, err := r.openCheckout(ctx)
	if err != nil {
		return protocol.RestorePreview{}, err
	}
	defer checkout.Close()
	plan, err := r.planRestore(ctx, checkout, state, target)
	if err != nil {
		return protocol.RestorePreview{}, err
	}
	plan.Preview.Live = state.Status.Active()
	return plan.Preview, nil
}

// Restore puts the files back as target has them, and leaves the run paused. A
// live run first ends its turn. With a preview's digest, it makes those changes
// or returns ErrStalePreview; with none, whatever changes it takes. Cancelled
// before the first file changes, it leaves the run to go on.
func (r *Run) Restore(ctx context.Context, target protocol.RestoreTarget, digest string) (none protocol.RestoreResult, err error) {
	pause := &ownPause{run: r}
	defer func() { err = pause.withdrawIfCancelled(ctx, err) }()
	l, err := r.holdStill(ctx, pause)
	if err != nil {
		return none, err
	}
	defer l.Close()
	checkout, err := r.openCheckout(ctx)
	if err != nil {
		return none, err
	}
	defer checkout.Close()
	plan, err := r.planRestore(ctx, checkout, l.State, target)
	switch {
	case err != nil:
		return none, err
	case digest != "" && digest != plan.Preview.Digest:
		return none, ErrStalePreview
	case plan.Idle() && l.State.Restoring == nil:
		return protocol.RestoreResult{RestorePreview: plan.Preview}, nil
	}
	target = plan.Preview.RestoreTarget
	return plan.Apply(ctx, restore.Witness{
		Begin: func() error { return l.Record(protocol.Entry{Restoring: &protocol.Restoring{RestoreTarget: target}}) },
		End: func(ctx context.Context, after protocol.Snapshot) error {
			return tellRestored(ctx, l, checkout, rules.Restored(target, after))
		},
	})
}

// Quiesce returns once nothing of the run writes to its files: a live run has
// ended its turn and paused. A preview taken after it holds.
func (r *Run) Quiesce(ctx context.Context) error {
	pause := &ownPause{run: r}
	l, err := r.holdStill(ctx, pause)
	if err != nil {
		return pause.withdrawIfCancelled(ctx, err)
	}
	return l.Close()
}

// holdStill pauses a live run, takes its lock, and ends any agent that outlived its daemon.
func (r *Run) holdStill(ctx context.Context, pause *ownPause) (*ledger.Ledger, error) {
	if err := r.Authorize(); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(busyPatience); ; {
		l, err := ledger.Open(r.Run)
		if err == nil {
			// A run that died must not be relaunched.
			if err := l.HaltDead(rules.Paused()); err != nil {
				return nil, errors.Join(err, l.Close())
			}
			return l, nil
		}
		if !errors.Is(err, ledger.ErrLocked) || time.Now().After(deadline) {
			return nil, err
		}
		live, err := pause.askIfLive()
		if err != nil {
			return nil, err
		}
		if live { // a turn takes as long as it takes
			deadline = time.Now().Add(busyPatience)
		}
		if err := sleep(ctx, 2*lockInterval); err != nil {
			return nil, err
		}
	}
}

// planRestore is passed by every preview and, under the lock, by every restore,
// so a reason to refuse one belongs here.
func (r *Run) planRestore(ctx context.Context, checkout *repo.Repo, state *rules.State, target protocol.RestoreTarget) (*restore.Plan, error) {
	if err := cmp.Or(r.checkBranch(ctx), r.refuseUnmerged(ctx)); err != nil {
		return nil, err
	}
	restorer := &restore.Restorer{Repo: checkout, Run: state.Begin.Run, Record: r.RestorePath(), LeftOut: state.LeftOut}
	if target.Undo {
		return restorer.PlanUndo(ctx)
	}
	list, err := r.checkpointsUpTo(ctx, checkout, state, target.Seq)
	if err != nil {
		return nil, err
	}
	checkpoint := list[len(list)-1]
	return restorer.Plan(ctx, checkpoint.Seq, checkpoint.Snapshot)
}

// tellRestored makes the post a checkpoint, so that the next turn's diff starts from it.
func tellRestored(ctx context.Context, l *ledger.Ledger, checkout *repo.Repo, post protocol.Post) error {
	post.Checkpoint, post.Snapshot.Unfinished = true, checkout.Unfinished()
	if l.State.Work.Left.Tree != "" {
		// Only what the team left unfinished lets the run go on.
		post.Snapshot.Unfinished = l.State.Work.Left.Unfinished
	}
	if err := checkout.Pin(ctx, repo.CheckpointName(l.State.Begin.Run, l.State.Seq+1), post.Snapshot); err != nil {
		return err
	}
	if _, err := l.Post(post); err != nil {
		return err
	}
	return l.Record(protocol.Entry{Restoring: &protocol.Restoring{RestoreTarget: *post.Restored, Done: true}})
}
