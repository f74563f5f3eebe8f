package control

import (
	"errors"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rules"
)

// Alive reports whether a daemon has the run.
func Alive(state *rules.State) bool { return state.Status.Active() && proc.Alive(state.Daemon) }

// foresee returns the state as it will be once the requests that wait in the inbox are
// carried out, those requests, and how each message among them will reach its reader.
func (r *Run) foresee() (state *rules.State, pending []protocol.Request, queued []protocol.QueuedMessage, err error) {
	if state, pending, err = r.readTogether(); err != nil {
		return nil, nil, nil, err
	}
	pending = slices.DeleteFunc(pending, func(request protocol.Request) bool { return request.ID == state.Request })
	notRead := slices.Clone(state.NotRead)
	for _, request := range rules.MarkNow(pending) {
		if rules.IsMessage(request) {
			queued = append(queued, protocol.QueuedMessage{Request: request, Reach: reach(state, request)})
		}
		state.Foresee(request)
	}
	state.NotRead = notRead // What is foreseen has no place on the thread.
	if r.CheckNotRestoring(state) != nil {
		state.StatusChange = protocol.StatusChange(rules.BeingRestored())
	}
	return state, pending, queued, nil
}

// halts reports whether requests end in a pause or a stop.
func halts(pending []protocol.Request) bool {
	_, halted := rules.Halt(pending)
	return halted
}

// reach is how a request will get to its reader; zero unless it is a message or an answer.
func reach(state *rules.State, request protocol.Request) protocol.Reach {
	switch {
	case !rules.IsMessage(request):
		return protocol.Reach{}
	case !Alive(state):
		return protocol.Reach{Reaches: protocol.AtNextTurn}
	}
	return state.Reach(request)
}

// CheckNotRestoring tells a restore that is under way from one that stopped halfway, which holds no lock.
func (r *Run) CheckNotRestoring(state *rules.State) error {
	if state.Restoring != nil && ledger.IsLocked(r.Run) {
		return errors.New("the files are being restored; try again once that has ended")
	}
	return nil
}

// readTogether reads the state and the inbox as of one moment. A request that
// left the inbox meanwhile may or may not be in the state, so it reads again.
func (r *Run) readTogether() (*rules.State, []protocol.Request, error) {
	before, _, err := r.Inbox().List()
	for err == nil {
		var state *rules.State
		if state, err = ledger.Read(r.Run); err != nil {
			break
		}
		var after []protocol.Request
		if after, _, err = r.Inbox().List(); err == nil && len(after) >= len(before) && slices.Equal(before, after[:len(before)]) {
			return state, before, nil
		}
		before = after
	}
	return nil, nil, err
}
