package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/restore"
	"autodev/sidecar/internal/rules"
)

// PreviewRestore is what Restore would do now. It changes no file, and pauses nothing.
func PreviewRestore(ctx context.Context, run *control.Run, target protocol.RestoreTarget) (none protocol.RestorePreview, err error) {
	state, err := ledger.Read(run.Run)
	if err := cmp.Or(run.Authorize(), err); err != nil {
		return none, err
	}
	if err := run.CheckNotRestoring(state); err != nil {
		return none, err
	}
	h, err := openCheckout(ctx, run, state)
	if err != nil {
		return none, err
	}
	defer h.Close()
	plan, err := h.planRestore(ctx, target)
	if err != nil {
		return none, err
	}
	plan.Preview.Live = state.Status.Active()
	return plan.Preview, nil
}

// Restore puts the files back as target has them, and leaves the run paused. A
// live run first ends its turn. With a preview's digest, it makes those changes
// or returns ErrStalePreview; with none, whatever changes it takes. Cancelled
// before the first file changes, it leaves the run to go on.
func Restore(ctx context.Context, run *control.Run, target protocol.RestoreTarget, digest string) (result protocol.RestoreResult, err error) {
	err = run.WhileStill(ctx, func(l *ledger.Ledger) error {
		h, err := openCheckout(ctx, run, l.State)
		if err != nil {
			return err
		}
		defer h.Close()
		plan, err := h.planRestore(ctx, target)
		switch {
		case err != nil:
			return err
		case digest != "" && digest != plan.Preview.Digest:
			return control.ErrStalePreview
		case plan.Idle() && l.State.Restoring == nil:
			result.RestorePreview = plan.Preview
			return nil
		}
		target = plan.Preview.RestoreTarget
		result, err = plan.Apply(ctx, restore.Witness{
			Begin: func() error { return l.Record(protocol.Entry{Restoring: &protocol.Restoring{RestoreTarget: target}}) },
			End: func(ctx context.Context, after protocol.Snapshot) error {
				return tellRestored(ctx, l, h.Repo, rules.Restored(target, after))
			},
		})
		return err
	})
	return result, err
}

// Quiesce returns once a live run has ended its turn and paused. A preview taken after it holds.
func Quiesce(ctx context.Context, run *control.Run) error {
	return run.WhileStill(ctx, func(*ledger.Ledger) error { return nil })
}

// openCheckout opens the history in the checkout that the run works in.
func openCheckout(ctx context.Context, run *control.Run, state *rules.State) (*history, error) {
	if run.AddedID() != "" && !state.Started() {
		return nil, errNotStarted
	}
	dir, err := run.Checkout()
	if err != nil {
		return nil, err
	}
	return openAt(ctx, follow.Own(run), state, dir, true)
}

// planRestore is passed by every preview and, under the lock, by every restore,
// so a reason to refuse one belongs here.
func (h *history) planRestore(ctx context.Context, target protocol.RestoreTarget) (*restore.Plan, error) {
	run := h.logs.Owner
	if err := cmp.Or(run.CheckBranch(ctx), refuseUnmerged(ctx, run)); err != nil {
		return nil, err
	}
	restorer := &restore.Restorer{Repo: h.Repo, Run: h.state.Begin.Run, Record: run.RestorePath(), LeftOut: h.state.LeftOut}
	if target.Undo {
		return restorer.PlanUndo(ctx)
	}
	checkpoint, _, err := h.checkpointAt(ctx, target.Seq)
	if err != nil {
		return nil, err
	}
	target.Seq = checkpoint.Seq
	return restorer.Plan(ctx, target, checkpoint.Snapshot)
}

// refuseUnmerged keeps a restore from moving the files that lanes have built on.
func refuseUnmerged(ctx context.Context, run *control.Run) error {
	swarm, err := run.ReadSwarm(ctx)
	if errors.Is(err, control.ErrNoSwarm) {
		return nil
	} else if err != nil {
		return err
	}
	var tasks []string
	for _, task := range swarm.Tasks {
		if task.Lane.Attempt > 0 && !task.Dropped && swarm.StateOf(task.ID) != protocol.TaskMerged {
			tasks = append(tasks, task.ID)
		}
	}
	if len(tasks) > 0 {
		return fmt.Errorf("nothing can be restored while lanes hold unmerged work (%s); let them merge, or have the lead drop them with `autodev send`", strings.Join(tasks, ", "))
	}
	return nil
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
