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

// Request is one goal to queue.
type Request struct {
	Goal string
	// After is the id of the run to wait for, and build on.
	After string
	// Swarm is nil if the user did not say.
	Swarm *bool
	// Until is when the whole queue is to pause. Zero leaves that as it is.
	Until time.Time
	Pull  *protocol.PullOrder
}

// addAll returns the ids of those that are queued, even beside an error.
func addAll(ctx context.Context, run *control.Run, team project.Files, requests ...Request) (ids []string, err error) {
	if err := run.Authorize(); err != nil {
		return nil, err
	}
	if ctx, err = control.PointOfNoReturn(ctx); err != nil {
		return nil, err
	}
	if err := errors.Join(run.MakeDir(), run.Project.ClaimDir(), beginNight(run)); err != nil {
		return nil, err
	}
	for _, request := range requests {
		added := runs.AddedAs(run.Project, runs.NewID())
		if err = store(ctx, added, team, request); err != nil {
			_ = os.RemoveAll(added.Dir) // Without its order, nothing takes it for a run.
			break
		}
		ids = append(ids, added.Name())
	}
	if len(ids) > 0 {
		if wakeErr := run.WakeQueue(ctx); wakeErr != nil {
			err = errors.Join(err, fmt.Errorf("the goal is queued, but nothing will start it until you run `autodev`: %w", wakeErr))
		}
	}
	return ids, err
}

// store writes the order last, so a kill leaves a whole run or none.
func store(ctx context.Context, added runs.Run, team project.Files, request Request) error {
	terms := maps.Clone(team)
	terms[project.GoalFile] = project.GoalAsWritten(request.Goal)
	parsed, err := project.Parse(terms)
	if err = cmp.Or(err, added.Confirm(terms)); err != nil {
		return err
	}
	if err := errors.Join(added.ChooseSwarm(request.Swarm), added.SetWorktree(runs.Worktree{Name: added.Name()})); err != nil {
		return err
	}
	order := protocol.Order{Added: protocol.At(time.Now()), After: request.After, Pull: request.Pull}
	// The run begins from the files that the user has now, and was shown, whatever they do until its turn.
	if order.After == "" && order.Pull == nil {
		if order.Base, err = workspace.SeedNow(ctx, added, parsed.Config); err != nil {
			return err
		}
	}
	err = runs.EditQueue(added.Project, func(q *runs.Queue) {
		q.Enlist(added.Name())
		if !request.Until.IsZero() {
			q.Until = protocol.At(request.Until)
		}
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
		if q.Until = (protocol.Time{}); !until.IsZero() {
			q.Until = protocol.At(until)
		}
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
	queue, queueErr := runs.ReadQueue(run.Project)
	for _, id := range queue.Runs {
		_, _ = run.At(runs.AddedAs(run.Project, id)).Relaunch(ctx) // The watcher tries again, and tells the user.
	}
	return started, cmp.Or(err, queueErr, run.WakeQueue(ctx))
}
