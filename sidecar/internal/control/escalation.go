package control

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// escalated shows a swarm's escalations as the gates and questions that they are.
func escalated(escalations []protocol.OpenEscalation) []protocol.Need {
	needs := []protocol.Need{}
	for _, e := range escalations {
		need := protocol.Need{ID: e.ID, Kind: protocol.NeedQuestion, From: e.From, Text: e.Text, Class: e.Class, Lane: e.Task}
		if e.Action != "" {
			need.Kind, need.Action = protocol.NeedGate, e.Action
			need.LaneSeq, _ = strconv.ParseInt(strings.TrimPrefix(e.Gate, "g"), 10, 64) // zero for one that is on no thread
		}
		needs = append(needs, need)
	}
	return needs
}

// escalationFor is the id of the escalation that a request answers; empty if it is for the run's own thread.
func (r *Run) escalationFor(ctx context.Context, state *rules.State, request protocol.Request) (string, error) {
	id := strings.ToLower(strings.TrimSpace(request.Item))
	if !isVerdict(request) && request.Kind != protocol.RequestAnswer || id != "" && !strings.HasPrefix(id, "e") {
		return "", nil
	}
	open, err := readSwarm(ctx, r, (*plan.State).Escalations)
	if errors.Is(err, ErrNoSwarm) {
		return "", nil
	}
	if err != nil || id != "" || !isVerdict(request) {
		return id, err
	}
	var gates []string
	for _, e := range slices.DeleteFunc(open, func(e protocol.OpenEscalation) bool { return e.Action == "" }) {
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

// answerEscalation puts the user's answer to an escalation on the board, and starts the run.
func (r *Run) answerEscalation(ctx context.Context, request protocol.Request) (protocol.Receipt, error) {
	act := protocol.Act{Answer: &protocol.Reply{ID: request.Item, Text: request.Text}}
	if request.Kind != protocol.RequestAnswer {
		approved := request.Kind == protocol.RequestApprove
		verdict := protocol.Verdict{Approved: approved, Reason: request.Text, ForRun: approved && request.ForRun}
		act = protocol.Act{Ruling: &protocol.Ruling{Escalation: request.Item, Verdict: verdict}}
	}
	if err := r.act(ctx, act); err != nil {
		return protocol.Receipt{}, err
	}
	request.ID, request.TS = "answer-"+request.Item, protocol.At(time.Now())
	started, err := r.start(ctx)
	if err != nil {
		err = fmt.Errorf("your answer is stored, but the run did not start: %w", err)
	}
	receipt := protocol.Receipt{Request: request, StartResult: started}
	if started.PID == 0 {
		receipt.Next = nextStart
	}
	return receipt, err
}
