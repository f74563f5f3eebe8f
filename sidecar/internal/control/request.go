package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// Submit stores a request if it applies, then starts the run if it calls for that.
// A Receipt beside an error means that it is stored, and only the start failed.
// A verdict with no item is for the gate that is open.
func (r *Run) Submit(ctx context.Context, request protocol.Request) (receipt protocol.Receipt, err error) {
	state, starts, err := r.store(ctx, &request)
	if err != nil {
		return receipt, err
	}
	if receipt.Request = request; !strings.HasPrefix(request.Item, "e") { // An escalation's answer goes by the board.
		receipt.Reach = reach(state, request)
	}
	if starts && !r.awaitsTurn(state) {
		same := *r
		same.id = state.Begin.Run
		receipt.StartResult, err = same.start(ctx)
	} else if Alive(state) {
		receipt.PID = state.Daemon.PID
	}
	if receipt.PID == 0 {
		if receipt.Next = nextStart; !state.Started() && r.AddedID() == "" && r.FirstCommand() == nextRun {
			receipt.Next = nextRun // A start would refuse, for want of a goal.
		}
		if receipt.Next = words.OnRun(receipt.Next, r.AddedID()); r.awaitsTurn(state) {
			view, _ := r.Status() // The request is stored, whatever cannot be read.
			receipt.InQueue = view.Status == protocol.InQueue
		}
	}
	if err != nil && !errors.Is(err, runs.ErrUnconfirmed) {
		return receipt, fmt.Errorf("your request is stored, but the run did not start: %w", err)
	}
	return receipt, nil
}

// SendNow ends the step under way for the queued message with this id, or with none, for the oldest.
// The next turn then starts with all that are queued.
func (r *Run) SendNow(ctx context.Context, id string) (protocol.Receipt, error) {
	view, err := r.Status()
	if err != nil {
		return protocol.Receipt{}, err
	}
	i := slices.IndexFunc(view.Queued, func(message protocol.QueuedMessage) bool { return id == "" || message.ID == id })
	if i < 0 && id == "" {
		return protocol.Receipt{}, fmt.Errorf("no message is queued; send one with `%s`", words.OnRun(`autodev send --now "your message"`, r.AddedID()))
	} else if i < 0 {
		return protocol.Receipt{}, errors.New("that message is no longer queued, so the turn goes on")
	}
	receipt, err := r.Submit(ctx, protocol.Request{Kind: protocol.RequestSendNow, Item: view.Queued[i].ID})
	if receipt.Request.ID != "" {
		receipt.Request, receipt.Reaches = view.Queued[i].Request, protocol.AtOnce
		receipt.Request.Now = true
	}
	return receipt, err
}

// store completes a request, checks it as the daemon will, and puts it in the
// inbox or on the board. It returns the state that it was checked against.
func (r *Run) store(ctx context.Context, request *protocol.Request) (state *rules.State, starts bool, err error) {
	if !r.Exists() && (isVerdict(*request) || request.Item != "") {
		// Nothing is open in a run that has no folder, and its refusal should leave none.
		_, err := new(rules.State).Carry(*request)
		return nil, false, cmp.Or(r.Authorize(), err)
	}
	ctx, unlock, err := r.Lock(ctx)
	if err != nil {
		return nil, false, err
	}
	defer unlock()
	// Storing it would mend it too, and could take it past the limit once it is acknowledged.
	request.Text = strings.ToValidUTF8(request.Text, "\uFFFD")
	request.Item = strings.ToLower(strings.TrimSpace(request.Item))
	state, _, _, err = r.foresee()
	if err := cmp.Or(r.CheckNotRetired(), r.resolveAddressee(request), err); err != nil {
		return nil, false, err
	}
	if err := cmp.Or(r.checkSeen(*request), r.tieToGoal(state, request)); err != nil {
		return nil, false, err
	}
	escalation, err := r.escalationFor(ctx, state, *request)
	if err == nil && escalation == "" {
		starts, err = admit(state, request)
	}
	if request.Item = cmp.Or(escalation, request.Item); err == nil && request.Keep {
		err = r.keep(request.Item)
	}
	if err != nil {
		return nil, false, err
	}
	if escalation != "" {
		return state, true, r.answerEscalation(ctx, request)
	}
	if *request, err = r.Inbox().Put(*request); err != nil {
		return nil, false, fmt.Errorf("store the %s: %w", request.Kind, err)
	}
	return state, starts, nil
}

// checkSeen refuses a request for another item than the one that its sender was shown.
func (r *Run) checkSeen(request protocol.Request) error {
	if request.Digest == "" {
		return nil
	}
	need, err := r.openNeed(request.Item, ErrOtherNeed)
	if err == nil && need.Digest != request.Digest {
		return ErrOtherNeed
	}
	return err
}

// tieToGoal keeps a message or a time to pause from falling to a run that it was not meant for.
func (r *Run) tieToGoal(state *rules.State, request *protocol.Request) error {
	switch {
	case request.Kind == protocol.RequestDeadline && state.Started():
		return r.CheckUnfinished()
	case state.Started(), r.AddedID() != "", request.Kind != protocol.RequestMessage && request.Kind != protocol.RequestDeadline:
		return nil
	}
	goal, err := r.Project.Goal()
	if goal = strings.TrimSpace(goal); err == nil && goal == "" {
		err = errors.New("there is no run, and no goal for one, so nothing was stored; begin with `autodev run \"your goal\"`")
	}
	// Until it is confirmed, a start would pursue an earlier goal.
	if team, unconfirmed := r.ConfirmedTeam(); unconfirmed == nil && team.Goal != goal && err == nil {
		err = errors.New("the goal in .autodev/goal.md is not confirmed, so nothing was stored; begin with `autodev run`")
	}
	request.Goal = words.Digest(goal)
	return err
}

// admit reports whether a request starts the run.
func admit(state *rules.State, request *protocol.Request) (starts bool, err error) {
	if rules.Halts(*request) {
		return false, nil
	}
	if isVerdict(*request) && request.Item == "" && state.Gate != nil {
		request.Item = state.Gate.ID()
	}
	// A message may wait for the end of a turn, and is no answer to what that turn asks.
	if request.Kind == protocol.RequestMessage && state.Question == nil {
		request.LeavesQuestion = true
	}
	record, err := state.Carry(*request)
	// A notice stops no run, but once the team is done, only a new turn would read its answer.
	reopens := request.Kind == protocol.RequestAnswer && (state.Status == protocol.Completed || state.Claim != nil && Alive(state))
	return isVerdict(*request) || reopens || request.Kind == protocol.RequestSendNow || record.Post != nil && record.Post.From == protocol.User, err
}

func isVerdict(request protocol.Request) bool {
	return request.Kind == protocol.RequestApprove || request.Kind == protocol.RequestDeny
}

// resolveAddressee completes a typed name from the team that will read the message.
func (r *Run) resolveAddressee(request *protocol.Request) error {
	if request.To == "" {
		return nil
	}
	team, _, err := r.Team()
	if err != nil {
		return err
	}
	request.To = rules.Resolve(team, request.To)
	var names []string
	for _, p := range team.Participants {
		names = append(names, p.Name)
	}
	if _, ok := team.Participant(request.To); ok {
		return nil
	}
	if slices.ContainsFunc(r.Lanes(), func(lane runs.Run) bool { return strings.EqualFold(lane.Name(), request.To) }) {
		return fmt.Errorf("%q is a task, and every lane hears a message; leave out --to, and name the task in the text", request.To)
	}
	return fmt.Errorf("no participant is called %q; the team is %s", request.To, strings.Join(names, ", "))
}
