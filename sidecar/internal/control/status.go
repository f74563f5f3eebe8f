package control

import (
	"cmp"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// Commands that go on, as a view names them.
const (
	nextStart = "autodev start"
	nextRun   = `autodev run "your goal"`
	// nextSavedGoal also asks for the confirmation, if that is still to be given.
	nextSavedGoal = "autodev run"
)

// Status is where the run stands. It writes nothing, and is cheap enough to
// call on every change: LeftBehind, which scans the machine, is apart.
func (r *Run) Status() (protocol.RunView, error) {
	state, pending, queued, stateErr := r.foresee()
	confirmed, err := r.ConfirmedFiles()
	if err := cmp.Or(stateErr, err); err != nil {
		return protocol.RunView{}, err
	}
	view := protocol.RunView{
		Status: state.Status, Alive: Alive(state), Cause: state.Cause,
		Root: r.Project.Root, Dir: r.Dir, Demo: r.Demo,
		Run: state.Begin.Run, Began: state.Began, Seq: state.Seq, Deadline: state.Deadline,
		Goal:     words.Line(confirmed[project.GoalFile]),
		NeedsYou: append(needs(state), r.unconfirmed(confirmed)...),
		Queued:   append([]protocol.QueuedMessage{}, queued...),
		Unread:   state.NotRead,
		Checks:   []protocol.CheckResult{},
		Criteria: rules.WithoutProofs(state.Criteria),
		Spend:    state.Spend(), SpendBy: state.Spent,
	}
	if !state.Started() {
		files, _ := r.Project.Files() // a proposal says why they cannot be read
		view.Draft = files.Digest()
	}
	team, _ := r.TeamIn(confirmed) // empty if this build cannot read it, which a start reports
	r.addTeam(&view, team, state)
	if view.Worktree, err = r.worktreeView(state); err != nil {
		return protocol.RunView{}, err
	}
	view.SuspendAt = ledger.ReadSupervisor(r.Run).SuspendAt
	view.Reason, view.Next = r.explain(state, view.Alive)
	if state.Status == protocol.Completed && team.Goal != "" && state.Goal != "" && words.Digest(team.Goal) != state.Goal {
		view.Status, view.Reason, view.Next = protocol.Idle, "The goal has changed since the run completed.", nextStart
	}
	if state.Checks != nil {
		view.Checks = append(view.Checks, state.Checks.Results...)
		view.ChecksOpening = state.Checks.Claim == 0 && len(view.Checks) > 0
	}
	if view.Alive {
		halt, _ := rules.Halt(pending)
		view.PID, view.Until, view.Halting = state.Daemon.PID, state.Until, halt.Status
		view.Examining = ledger.InStep(r.Exam())
		if state.Turn != nil {
			view.Speaking = &protocol.Speaking{Launch: state.Turn.Launch, Since: state.Turn.Since}
		}
	}
	r.addConfinement(&view, confirmed != nil)
	err = r.addSwarm(&view, team, state)
	for i, need := range view.NeedsYou {
		view.NeedsYou[i].Digest, view.NeedsYou[i].Worktree = needDigest(view.Run, need), r.LaneFiles(view, need.Lane)
	}
	err = cmp.Or(err, r.addStanding(&view, state, pending))
	if awaitsWithdrawal(r.Run) {
		view.Reason = strings.TrimSpace(view.Reason + " It is not yet removed from etcd and origin; `autodev doctor` does that.")
	}
	r.nameRun(&view)
	if view.Archived = r.Ended(); view.Archived {
		view.NeedsYou, view.Next, view.Worktree = []protocol.Need{}, "", nil
	}
	return view, err
}

// explain corrects the stored reason where events have overtaken it.
func (r *Run) explain(state *rules.State, isAlive bool) (reason, next string) {
	switch {
	case state.Status.Active() && !isAlive:
		return "The daemon ended without warning, as in a crash or a reboot.", nextStart
	case state.Status == protocol.Gated && state.Gate == nil, state.Status == protocol.AwaitingUser && state.Question == nil:
		return "Your answer is stored, and the run has yet to read it.", nextStart
	case state.Status != protocol.Idle || state.Reason != "":
		return state.Reason, state.StatusChange.Next
	case r.Project.SetUp():
		return "The run has not started.", r.FirstCommand()
	default:
		return "This project has no team yet.", nextRun
	}
}

// FirstCommand begins a run: it asks for a goal only if none is saved.
func (r *Run) FirstCommand() string {
	files, _ := r.Project.Files() // unreadable ones are reported when they are needed
	if strings.TrimSpace(files[project.GoalFile]) == "" {
		return nextRun
	}
	return nextSavedGoal
}
