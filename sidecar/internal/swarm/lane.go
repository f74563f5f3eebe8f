package swarm

import (
	"context"
	"errors"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
	"autodev/sidecar/internal/workspace"
)

// summaryChars is how much of a lane's done the lead is given.
const summaryChars = 3000

// lane is one attempt at a task: from its dispatch to its exit.
type lane struct {
	*member
	task protocol.Task
	// executor is who the attempt began as. A handoff keeps its name and role.
	executor protocol.Participant
	desk     host.Desk
	worktree workspace.Lane
	code     *fleet.Code
	// savedTurns is how many turns had ended when the code was last saved.
	savedTurns int
	leases     engine.Leases
}

// startLane reports false if the task has a lane here already.
func (s *scheduler) startLane(assignment plan.Assignment, leases engine.Leases) bool {
	l := &lane{member: s.newMember(assignment.Task.ID, assignment.Attempt), task: assignment.Task, leases: leases}
	if !s.roster.add(l.member) {
		return false
	}
	s.Workers.Go(func() {
		defer s.Changed.Send()
		defer s.roster.remove(l.member)
		l.leases.Hold(assignment.Account) // If another took it during a crash, they share it.
		l.executor = s.Plan().Executor(assignment.Provider, assignment.Account)
		l.speaker = l.executor
		l.attempt()
	})
	return true
}

// assignment is false once the attempt is over.
func (l *lane) assignment() (plan.Assignment, bool) {
	now, here := l.Plan().Assignment(l.Name, l.address)
	return now, here && now.Attempt == l.term
}

func (l *lane) attempt() {
	var exit protocol.LaneExit
	_, assigned := l.assignment()
	err := l.Workspaces.AtDesk(l.task, func(desk host.Desk) (err error) {
		if l.desk, l.ledger = desk, desk.Logs; assigned {
			exit, err = l.run()
			l.Limits.Report(l.address, l.ledger.State)
			ledger.CloseBrowser(l.Run.Lane(l.address))
		}
		return err
	})
	l.leases.Keep()
	l.Must(l.Run.Project.CheckInPlace()) // that is no fault of the task's
	if err != nil && !errors.Is(err, context.Canceled) {
		exit = protocol.LaneExit{Blocked: err.Error(), Class: protocol.ClassDamage}
	}
	if l.Ctx.Err() == nil {
		l.do(protocol.Act{Exit: &exit})
	}
}

// run drives the lane's engine until the task is done or must wait.
func (l *lane) run() (protocol.LaneExit, error) {
	if l.mustStop() {
		return protocol.LaneExit{}, l.ledger.HaltDead(l.suspended()) // It may have died, and is not to go on for now.
	}
	if err := l.prepareWorktree(); err != nil {
		return protocol.LaneExit{}, err
	}
	defer func() {
		if _, assigned := l.assignment(); assigned && l.Ctx.Err() != nil {
			l.code.TrySave(l.Ctx) // the turn that a stop, or a worker's leaving, has cut short
		}
	}()
	for faults := 0; ; {
		if err := engine.Drive(l.Ctx, l.ledger, l.desk.Options, l); err != nil {
			return protocol.LaneExit{}, err
		}
		if l.ledger.State.Status != protocol.Completed {
			return l.exit(), nil
		}
		over, err := l.finish()
		if faults++; laneCanFix(err) && faults <= l.Team().Config.MaxAcceptChecks {
			err = l.tell("Your work cannot be committed: " + err.Error() + ". Mend that, and post done again.")
		}
		if over || err != nil {
			return protocol.LaneExit{}, err
		}
	}
}

func laneCanFix(err error) bool {
	_, conflicted := errors.AsType[*workspace.ConflictError](err)
	_, unfinished := errors.AsType[*repo.UnfinishedError](err)
	_, inner := errors.AsType[*workspace.InnerError](err)
	_, credential := errors.AsType[*workspace.CredentialError](err)
	return conflicted || unfinished || inner || credential
}

// finish commits what the lane left, and reports it done. The attempt is not
// over if a message has come meanwhile.
func (l *lane) finish() (over bool, err error) {
	moves := l.ledger.State.Tail
	claim, err := ledger.PostsAt(l.Run.Lane(l.address), moves[len(moves)-1].Seq)
	if err != nil {
		return false, err
	}
	commit, leftOut, err := l.worktree.Commit(l.Ctx, fmt.Sprintf("%s: %s", l.address, words.Line(l.task.Brief)))
	if err == nil && (l.code.Travels || l.Team().Config.MergeVia == protocol.MergePR) {
		err = l.worktree.CheckTravels(l.Ctx, commit)
	}
	if err == nil {
		err = l.worktree.KeepAdditions(l.Ctx, l.Workspaces.Setup(l.task, l.Workspaces.Shell(), ""), commit)
	}
	if err == nil {
		err = l.code.Save(l.Ctx)
	}
	if err != nil {
		return false, err
	}
	l.savedTurns = l.ledger.State.Spend().Turns
	for _, file := range leftOut {
		l.Warn("%s: %s is not committed, as it %s.", l.address, file.Path, file.Why)
	}
	done := protocol.Act{Done: commit, Summary: words.Cut(claim[0].Text, summaryChars), Queue: l.mayMerge(l.address) == nil}
	return l.do(done) || l.mustStop() || l.Ctx.Err() != nil, nil
}

// exit says why the engine stopped short of done.
func (l *lane) exit() protocol.LaneExit {
	state := l.ledger.State
	blocked := protocol.LaneExit{Blocked: state.Reason}
	switch until := l.refusedUntil(); {
	case state.Status == protocol.Gated:
		gate := state.Gate
		l.do(protocol.Act{Escalate: &protocol.Escalation{
			Text: gate.Text, Action: gate.Action, Gate: gate.ID(), Edited: gate.Edited, Confined: gate.Confined(), Credentials: gate.Credentials,
			Pushes: gate.Pushes,
		}})
		blocked.Class = protocol.ClassAuthority
	case !until.IsZero():
		return protocol.LaneExit{RefusedUntil: until}
	case state.Cause == "", state.Cause == protocol.CauseDeadline, l.Limits.Halted(), l.Accounts.CapacityOf(l.speaker).Bar != "":
		return protocol.LaneExit{}
	case state.Cause == protocol.CauseAudit:
		blocked.Class = protocol.ClassQuality
	case state.Cause == protocol.CauseTurns, state.Cause == protocol.CauseUser:
		blocked.Class = protocol.ClassAuthority
	case state.Cause == protocol.CauseProvider, state.Cause == protocol.CauseCapacity:
		blocked.Class = protocol.ClassCapacity
	}
	return blocked
}

// tell posts a message from AutoDev, which gives the executor a turn.
func (l *lane) tell(text string) error {
	_, err := l.ledger.Post(rules.Delivered(text, protocol.Delivery{For: l.speaker.Name}))
	return err
}
