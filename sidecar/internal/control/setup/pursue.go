package setup

import (
	"context"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
)

// Request is what the user asks of `autodev run`.
type Request struct {
	// Goal is empty to go on with the one in goal.md.
	Goal     string
	Worktree bool
	// Swarm is nil if the user did not say.
	Swarm *bool
	// NoSandbox is nil if the user did not say.
	NoSandbox *bool
	// Until is when the run is to pause; zero for never.
	Until time.Time
}

func (r Request) wantsSwarm() bool { return r.Swarm != nil && *r.Swarm }

// Prepare says what it takes to grant a request. It sets up a project that has no
// team and fills in an empty goal.md, but replaces nothing. Written is set even
// beside an error.
func Prepare(ctx context.Context, run *control.Run, request Request) (plan protocol.StartPlan, err error) {
	written, err := writeMissing(ctx, run, request)
	defer func() { plan.Written = written }()
	if err != nil {
		return plan, err
	}
	d, err := decide(run, request)
	if err != nil || d.Kind == protocol.StartJoin || d.Kind == protocol.StartFinished {
		return d.StartPlan, err
	}
	proposal, err := propose(ctx, run, intent{earlier: d.Earlier, worktree: request.Worktree, swarm: d.swarm})
	if err != nil {
		return plan, err
	}
	if proposal.Digest != d.onDisk {
		return plan, control.ErrEdited
	}
	if request.NoSandbox != nil {
		proposal.Confinement = run.Confinement(request.NoSandbox)
	}
	if proposal.Confinement.Unanswered {
		d.Kind = protocol.StartConfirm
	}
	if d.setsGoal {
		proposal.Digest, proposal.Team.Goal = d.proposed, d.Goal
		proposal.Edits = slices.DeleteFunc(proposal.Edits, func(edit protocol.Edit) bool {
			return edit.Path == project.Folder+"/"+project.GoalFile
		})
	}
	d.Proposal = &proposal
	// A user who says no, to edit the lead first, still means a swarm. The edits keep it from starting unasked.
	if request.wantsSwarm() && !d.setsGoal && len(proposal.Edits) > 0 && len(written) > 0 {
		err = run.ChooseSwarm(request.Swarm)
	}
	if err == nil && d.Kind == protocol.StartConfirm {
		// Nobody should read and accept a team only to hear that it cannot start.
		err = run.MachineFor(proposal.Team, false).Check(ctx)
	}
	return d.StartPlan, err
}

// Pursue carries out the plan with this digest and starts the run, as one step
// that no other request comes between. Before the start it calls accepted, with
// what it archived, if anything. The result has that even beside an error.
func Pursue(ctx context.Context, run *control.Run, request Request, digest string, accepted func(*protocol.ArchiveResult) error) (result protocol.RunResult, err error) {
	ctx, unlock, err := run.Lock(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	run = run.OrNext()
	result.Archived, err = accept(ctx, run, request, digest)
	if err == nil && !request.Until.IsZero() {
		_, err = run.Submit(ctx, protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(request.Until)})
	}
	if err == nil && accepted != nil {
		err = accepted(result.Archived)
	}
	if err == nil {
		result.StartResult, err = run.Start(ctx)
	}
	return result, err
}

func accept(ctx context.Context, run *control.Run, request Request, digest string) (archived *protocol.ArchiveResult, err error) {
	d, err := decide(run, request)
	switch {
	case err != nil:
		return nil, err
	case d.Kind == protocol.StartJoin:
		return nil, run.ChooseSandbox(ctx, request.NoSandbox)
	case d.Digest != digest:
		return nil, control.ErrEdited
	case d.Kind == protocol.StartFinished:
		return nil, control.ErrFinished
	}
	if err = run.CheckConfinement(request.NoSandbox); err == nil {
		err = run.ChooseSandbox(ctx, request.NoSandbox)
	}
	if err == nil && d.Earlier != nil {
		archived = new(protocol.ArchiveResult)
		*archived, err = run.NewRun(ctx)
	}
	// Before the team is confirmed, so that no start can take the run into the user's checkout meanwhile.
	if err == nil && request.Worktree {
		err = run.UseWorktree(ctx)
	}
	if err == nil && d.setsGoal {
		err = SetGoal(run, d.Goal)
	}
	if err == nil && d.Kind == protocol.StartConfirm {
		_, err = Confirm(ctx, run, d.proposed, nil)
	}
	if err == nil {
		err = run.ChooseSwarm(d.swarm)
	}
	return archived, err
}
