package swarm

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/workspace"
)

// prepareWorktree gives the lane its worktree. Work that was sent back is first merged
// with the target, so that the lane sees what the merge saw.
func (l *lane) prepareWorktree() error {
	ctx, cancel := context.WithCancel(l.Ctx)
	defer cancel()
	defer alarm.Beside(ctx, func(ctx context.Context) {
		if alarm.Await(ctx, l.interrupt) == nil {
			cancel()
		}
	})()
	target, err := l.Workspaces.Target(ctx, l.task.Repo)
	if err != nil {
		return err
	}
	l.worktree = l.Workspaces.Lane(target, l.address)
	l.code = l.swarm.fleet.Code(l.task, target)
	sentBack := l.ledger.State.Status == protocol.Completed
	err = l.desk.InStep(func(shell workspace.Shell) error {
		setup := l.Workspaces.Setup(l.task, shell, "setup.log")
		moved, err := l.code.Restore(ctx, l.worktree, l.term, setup)
		if moved {
			err = errors.Join(err, l.tell("This task was begun on another machine. Your worktree holds all that was saved there; a turn that was cut short may be missing."))
			sentBack = l.Plan().Task(l.address).SentBack > 0
		}
		if err != nil {
			return err
		}
		return l.worktree.Make(ctx, setup)
	})
	if err == nil && sentBack {
		err = l.mergeTarget(ctx, target)
	}
	return errors.Join(ctx.Err(), err)
}

func (l *lane) mergeTarget(ctx context.Context, target *workspace.Target) error {
	if !l.Plan().Wakes(l.address) {
		return nil // it was about to report done when the daemon died
	}
	tip, err := l.Workspaces.Base(ctx, target)
	if err == nil {
		err = l.worktree.BringIn(ctx, tip)
	}
	if err == nil || laneCanFix(err) {
		err = cmp.Or(l.worktree.CatchUp(ctx, l.Workspaces.Setup(l.task, l.Workspaces.Shell(), ""), tip), err)
	}
	if conflict, ok := errors.AsType[*workspace.ConflictError](err); ok {
		return l.tell(fmt.Sprintf("AutoDev has begun to merge %s into your branch. Resolve the markers in %q, keeping the intent of both sides, and commit.", target.Branch, conflict.Paths))
	} else if laneCanFix(err) {
		return nil // the engine tells of the operation that is unfinished
	} else if err != nil {
		return err
	}
	return l.tell(fmt.Sprintf("Your branch now has all of %s, so you see what the merge saw.", target.Branch))
}
