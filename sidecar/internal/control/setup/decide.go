package setup

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/words"
)

// decision is a start plan less its proposal, which is slow to make.
type decision struct {
	protocol.StartPlan
	// setsGoal means that Goal takes the place of the one in goal.md.
	setsGoal bool
	// onDisk and proposed are the digests of .autodev/ before and after that.
	onDisk, proposed string
	// swarm is the choice that the run will have.
	swarm *bool
}

var errStaysSwarm = errors.New("this run began as a swarm, and stays one; go on without --swarm=false, or begin afresh with `autodev new-run`")

// decide works out whether `autodev run` would join, start or confirm a run, and with which goal.
func decide(run *control.Run, request Request) (d decision, err error) {
	view, viewErr := run.Status()
	confirmed, confirmedErr := run.ConfirmedFiles()
	chosen, err := run.SwarmChoice()
	if err := errors.Join(viewErr, confirmedErr, err); err != nil {
		return d, err
	}
	goal, pursued := TidyGoal(request.Goal), TidyGoal(confirmed[project.GoalFile])
	if run.Demo && goal != "" {
		return d, control.ErrDemo
	}
	isSwarm := slices.ContainsFunc(view.Participants, func(m protocol.Member) bool { return m.Lead })
	changesShape := request.Swarm != nil && *request.Swarm != isSwarm
	if run.AddedID() != "" && (goal != "" || changesShape) {
		return d, control.ErrAdded
	}
	// tooLate is what only a run that has not begun could grant.
	var tooLate error
	switch {
	case view.Run == "":
	case request.Worktree && view.Worktree == nil:
		tooLate = control.ErrInPlace
	case changesShape && isSwarm:
		tooLate = errStaysSwarm
	}
	if view.Alive || view.Status == protocol.InQueue {
		if goal != "" && goal != pursued {
			return d, errors.New("a run is already going, with another goal: " + view.Goal +
				"\n`autodev run` watches it, `autodev send TEXT` adds to it, and `autodev stop` makes way for a new one")
		}
		d.Kind, d.Goal = protocol.StartJoin, pursued
		return d, tooLate
	}

	files, err := run.Files()
	if err != nil {
		return d, err
	}
	written := TidyGoal(files[project.GoalFile])
	d.Kind, d.Goal, d.onDisk, d.swarm = protocol.StartConfirm, cmp.Or(goal, written), files.Digest(), request.Swarm
	switch {
	case written == "":
		return d, control.ErrNoGoal
	case goal == "" && control.Finished(view) && written == pursued:
		d.Kind = protocol.StartFinished
	case control.Finished(view), goal != "" && view.Run != "" && goal != pursued:
		d.setsGoal, d.Earlier = true, &view
	case tooLate != nil:
		return d, tooLate
	case d.Goal != written:
		d.setsGoal = true
	case maps.Equal(files, confirmed) && !changesShape:
		d.Kind = protocol.StartReady
	}
	if d.Earlier == nil && (view.Run != "" || !d.setsGoal) {
		d.swarm = cmp.Or(request.Swarm, chosen)
	}
	if d.setsGoal {
		if d.Goal != written && (d.Earlier == nil || written != pursued) {
			d.ReplacedGoal = run.Project.ReplacedGoalPath(files[project.GoalFile])
		}
		files[project.GoalFile] = project.GoalAsWritten(d.Goal)
	}
	d.proposed = files.Digest()
	d.Digest = words.Digest(fmt.Sprintln(digestOf(files, d.Earlier), request.Worktree, d.swarm == nil, d.swarm != nil && *d.swarm))
	return d, nil
}
