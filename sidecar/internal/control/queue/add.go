// Package queue is a project's runs together: adding one, listing them, which one
// a command means, and the watcher that starts each when there is room.
package queue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// nightGap is how long the queue must have been still for an add to begin a new night.
const nightGap = time.Hour

// Accept queues the goals of a plan, if it has the digest that the user was shown. A choice about the sandbox may be nil.
// Even beside an error, the result has the ids of those that are queued.
func Accept(ctx context.Context, run *control.Run, plan Plan, digest string, noSandbox *bool) (result protocol.AddResult, err error) {
	if run = run.Current(); digest != plan.Digest {
		return result, errEdited
	}
	if err = run.CheckConfinement(noSandbox); err == nil {
		err = run.ChooseSandbox(ctx, noSandbox)
	}
	adding, cancelled := control.PointOfNoReturn(ctx)
	if err := cmp.Or(err, run.Authorize(), cancelled); err != nil {
		return result, err
	}
	if err := errors.Join(run.MakeDir(), run.Project.ClaimDir(), beginNight(run)); err != nil {
		return result, err
	}
	for _, goal := range plan.Goals {
		added := runs.AddedAs(run.Project, runs.NewID())
		if err = plan.store(adding, added, goal); err != nil {
			_ = os.RemoveAll(added.Dir) // Without its order, nothing takes it for a run.
			break
		}
		result.IDs = append(result.IDs, added.Name())
	}
	if len(result.IDs) > 0 {
		if wakeErr := run.WakeQueue(adding); wakeErr != nil {
			err = errors.Join(err, fmt.Errorf("the goal is queued, but nothing will start it until you run `autodev`: %w", wakeErr))
		}
	}
	if err != nil {
		return result, err
	}
	result.ID, result.Withdrawals = result.IDs[0], run.WithdrawEnded(ctx) // Adding is what makes runs past.
	s, err := survey(run)
	result.Held = s.held()
	return result, err
}

// store writes the order last, so a kill leaves a whole run or none.
func (p Plan) store(ctx context.Context, added runs.Run, goal protocol.GoalToAdd) error {
	terms := maps.Clone(p.team)
	terms[project.GoalFile] = project.GoalAsWritten(goal.Text)
	parsed, err := project.Parse(terms)
	if err = cmp.Or(err, added.Confirm(terms)); err != nil {
		return err
	}
	if err := errors.Join(added.ChooseSwarm(p.swarm), added.SetWorktree(runs.Worktree{Name: added.Name()})); err != nil {
		return err
	}
	order := protocol.Order{Added: protocol.At(time.Now()), After: p.After, Pull: goal.Pull}
	// The run begins from the files that the user has now, and was shown, whatever they do until its turn.
	if order.After == "" && order.Pull == nil {
		if order.Base, err = workspace.SeedNow(ctx, added, parsed.Config); err != nil {
			return err
		}
	}
	err = runs.EditQueue(added.Project, func(q *runs.Queue) {
		q.Enlist(added.Name())
		q.Until = cmp.Or(p.Until, q.Until)
	})
	if err != nil {
		return err
	}
	return added.SetOrder(order)
}

// beginNight lets go of what is over, once the queue has nothing left to start.
func beginNight(run *control.Run) error {
	s, err := survey(run)
	if err != nil || s.any(entry.isQueued) {
		return err
	}
	isStill := !s.any(func(e entry) bool { return e.isWorking() || s.now.Sub(e.run.LastChanged()) < nightGap })
	return runs.EditQueue(run.Project, func(q *runs.Queue) {
		if s.isPastUntil() || isStill {
			q.Until = protocol.Time{}
		}
		if isStill {
			s.forgetSettled(q)
			s.recount(q)
		}
	})
}

// Resume lifts the queue's time limit, or gives it another, and counts its cost from nothing again.
func Resume(ctx context.Context, run *control.Run, until time.Time) error {
	s, err := survey(run)
	if err := cmp.Or(run.Current().Authorize(), err); err != nil || len(s.added) == 0 {
		return err
	}
	err = runs.EditQueue(run.Project, func(q *runs.Queue) {
		q.Until = protocol.At(until)
		s.recount(q)
	})
	return cmp.Or(err, run.WakeQueue(ctx))
}

// Relaunch starts each of the project's runs that died, and the watcher. Its result is that of run.
func Relaunch(ctx context.Context, run *control.Run) (protocol.StartResult, error) {
	started, err := run.Relaunch(ctx)
	if run.Current().Authorize() != nil {
		return started, err
	}
	queue, _ := runs.ReadQueue(run.Project) // Waking the watcher reports its damage.
	for _, id := range queue.Runs {
		_, _ = run.At(runs.AddedAs(run.Project, id)).Relaunch(ctx) // The watcher tries again, and tells the user.
	}
	return started, cmp.Or(err, run.WakeQueue(ctx))
}
