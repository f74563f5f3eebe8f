package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// escalationFor is the id of the escalation that a request answers; empty if it is for the run's own thread.
func (r *Run) escalationFor(ctx context.Context, state *rules.State, request protocol.Request) (string, error) {
	id := request.Item
	if !isVerdict(request) && request.Kind != protocol.RequestAnswer || id != "" && !strings.HasPrefix(id, "e") {
		return "", nil
	}
	swarm, err := r.ReadSwarm(ctx)
	if errors.Is(err, ErrNoSwarm) {
		return "", nil
	}
	if err != nil || id != "" || !isVerdict(request) {
		return id, err
	}
	var gates []string
	for _, e := range slices.DeleteFunc(swarm.Escalations(), func(e protocol.OpenEscalation) bool { return e.Action == "" }) {
		gates = append(gates, e.ID)
	}
	if len(gates) == 0 {
		return "", nil
	}
	if state.Gate != nil {
		gates = append(gates, state.Gate.ID())
	}
	if len(gates) > 1 {
		return "", fmt.Errorf("%d gates are open (%s); name one, as in `autodev %s %s`", len(gates), strings.Join(gates, ", "), request.Kind, gates[0])
	}
	return gates[0], nil
}

// answerEscalation puts the user's answer to an escalation on the board.
func (r *Run) answerEscalation(ctx context.Context, request *protocol.Request) error {
	act := protocol.Act{Answer: &protocol.Reply{ID: request.Item, Text: request.Text}}
	if request.Kind != protocol.RequestAnswer {
		approved := request.Kind == protocol.RequestApprove
		verdict := protocol.Verdict{Approved: approved, Reason: request.Text, ForRun: approved && request.ForRun}
		act = protocol.Act{Ruling: &protocol.Ruling{Escalation: request.Item, Verdict: verdict}}
	}
	request.ID, request.TS = "answer-"+request.Item, protocol.At(time.Now())
	return r.Act(ctx, act)
}
