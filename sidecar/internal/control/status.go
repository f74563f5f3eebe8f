package control

import (
	"errors"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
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
	if r.lane != nil {
		return r.laneStatus()
	}
	state, pending, err := r.foresee()
	if err != nil {
		return protocol.RunView{}, err
	}
	confirmed, err := r.confirmed()
	if err != nil {
		return protocol.RunView{}, err
	}
	view := protocol.RunView{
		Status: state.Status, Alive: alive(state), Cause: state.Cause,
		Root: r.Project.Root, Dir: r.Dir,
		Run: state.Begin.Run, Began: state.Began, Seq: state.Seq, Deadline: state.Deadline,
		Goal:     words.Line(confirmed[project.GoalFile]),
		NeedsYou: append(needs(state), r.unconfirmed(confirmed)...),
		Queued:   messages(pending),
		Checks:   []protocol.CheckResult{},
		SpendBy:  state.Spent,
	}
	if !state.Started() {
		files, _ := r.Project.Files() // a proposal says why they cannot be read
		view.Draft = files.Digest()
	}
	team, _ := project.Parse(confirmed) // empty if this build cannot read it, which a start reports
	seated := r.seated(team, state)
	view.Participants = members(seated)
	r.addCapacity(&view, team, seated, state)
	if view.Worktree, err = r.worktreeView(state); err != nil {
		return protocol.RunView{}, err
	}
	view.SuspendAt = ledger.ReadSupervisor(r.Run).SuspendAt
	view.Reason, view.Next = r.explain(state, view.Alive)
	for _, spend := range state.Spent {
		view.Spend = view.Spend.Plus(spend)
	}
	if state.Checks != nil {
		view.Checks = append(view.Checks, state.Checks.Results...)
		view.ChecksOpening = state.Checks.Claim == 0 && len(view.Checks) > 0
	}
	if view.Alive {
		halt, _ := rules.Halt(pending)
		view.PID, view.Until, view.Halting = state.Daemon.PID, state.Until, halt.Status
		if state.Turn != nil {
			view.Speaking = &protocol.Speaking{Launch: state.Turn.Launch, Since: state.Turn.Since}
		}
	}
	err = r.addSwarm(&view, team, state)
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

func members(team protocol.Team) (list []protocol.Member) {
	for _, p := range team.Participants {
		list = append(list, protocol.Member{Name: p.Name, Provider: p.Provider, Model: p.Model, Lead: p.Lead})
	}
	return list
}

func needs(state *rules.State) []protocol.Need {
	list := []protocol.Need{}
	if gate := state.Gate; gate != nil {
		list = append(list, protocol.Need{
			ID: gate.ID(), Kind: protocol.NeedGate, From: gate.From, Text: gate.Text, Seq: gate.Seq, Action: gate.Action,
		})
	}
	if question := state.Question; question != nil {
		list = append(list, protocol.Need{
			ID: protocol.QuestionID(question.Seq), Kind: protocol.NeedQuestion, From: question.From, Text: question.Text, Seq: question.Seq,
		})
	}
	for _, notice := range state.Notices {
		list = append(list, protocol.Need{
			ID: notice.ID(), Kind: protocol.NeedNotice, From: notice.From, Text: notice.Text, Seq: notice.Seq,
			Holds: notice.Holds, Pinned: notice.Pinned, Answered: notice.Answered,
		})
	}
	return list
}

// unconfirmed is the need that edits to a confirmed team raise.
func (r *Run) unconfirmed(confirmed project.Files) []protocol.Need {
	if confirmed == nil {
		return nil
	}
	need := protocol.Need{ID: string(protocol.NeedConfirm), Kind: protocol.NeedConfirm, From: protocol.System}
	files, err := r.Project.Files()
	if err != nil {
		need.Text = err.Error()
		return []protocol.Need{need}
	}
	var paths []string
	for _, change := range files.ChangedSince(confirmed) {
		paths = append(paths, change.Path)
	}
	if len(paths) == 0 {
		return nil
	}
	need.Text = "Changed, and not in use until you confirm: " + strings.Join(paths, ", ")
	return []protocol.Need{need}
}

// confirmed is nil if the user has confirmed nothing.
func (r *Run) confirmed() (project.Files, error) {
	files, err := r.Confirmed()
	if errors.Is(err, runs.ErrUnconfirmed) {
		return nil, nil
	}
	return files, err
}

func messages(requests []protocol.Request) []protocol.Request {
	list := []protocol.Request{}
	for _, request := range requests {
		if request.Kind == protocol.RequestMessage {
			list = append(list, request)
		}
	}
	return list
}
