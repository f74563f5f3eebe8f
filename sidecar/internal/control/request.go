package control

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Send queues a message, for the participant to if that is set, and starts the
// run. As with every request, a Receipt beside an error means that it is stored
// and only the start failed.
func (r *Run) Send(ctx context.Context, text, to string) (protocol.Receipt, error) {
	to, err := r.addressee(to)
	if err != nil {
		return protocol.Receipt{}, err
	}
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestMessage, Text: text, To: to})
}

// Approve approves the gate with this id, or the open one if id is empty, and starts the run.
func (r *Run) Approve(ctx context.Context, id, reason string, forRun bool) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestApprove, Item: id, Text: reason, ForRun: forRun})
}

// Deny denies the gate with this id, or the open one if id is empty, and starts the run.
func (r *Run) Deny(ctx context.Context, id, reason string) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestDeny, Item: id, Text: reason})
}

// Answer answers a notice or a question. Only a question stops a run, so only
// its answer starts one.
func (r *Run) Answer(ctx context.Context, id, text string) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestAnswer, Item: id, Text: text})
}

// Hold holds the browser tools for a notice until Release.
func (r *Run) Hold(ctx context.Context, id string) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestHold, Item: id})
}

// Release ends a notice's hold.
func (r *Run) Release(ctx context.Context, id string) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestRelease, Item: id})
}

// Pause asks the run to pause when its turn ends.
func (r *Run) Pause(ctx context.Context) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestPause})
}

// PauseAt has the run pause at a time, in place of any time given before.
func (r *Run) PauseAt(ctx context.Context, when time.Time) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(when)})
}

// Resume withdraws a pause that has not taken effect. It launches nothing.
func (r *Run) Resume(ctx context.Context) (protocol.Receipt, error) {
	return r.submit(ctx, protocol.Request{Kind: protocol.RequestResume})
}

// submit stores a request if it applies, then starts the run if it calls for that.
func (r *Run) submit(ctx context.Context, request protocol.Request) (protocol.Receipt, error) {
	if err := r.Authorize(); err != nil {
		return protocol.Receipt{}, err
	}
	// Storing it would mend it too, and could take it past the limit once it is acknowledged.
	request.Text = strings.ToValidUTF8(request.Text, "\uFFFD")
	state, _, err := r.foresee()
	if err != nil {
		return protocol.Receipt{}, err
	}
	escalation, err := r.escalationFor(ctx, state, request)
	if err != nil {
		return protocol.Receipt{}, err
	}
	if escalation != "" {
		request.Item = escalation
		return r.answerEscalation(ctx, request)
	}
	request, starts, err := admit(state, request)
	if err != nil {
		return protocol.Receipt{}, err
	}
	if request, err = r.Inbox().Put(request); err != nil {
		return protocol.Receipt{}, fmt.Errorf("store the %s: %w", request.Kind, err)
	}
	receipt := protocol.Receipt{Request: request}
	if starts {
		receipt.StartResult, err = r.start(ctx)
	} else if alive(state) {
		receipt.PID = state.Daemon.PID
	}
	if receipt.PID == 0 {
		if receipt.Next = nextStart; !state.Started() && r.FirstCommand() == nextRun {
			receipt.Next = nextRun // A start would refuse, for want of a goal.
		}
	}
	if err != nil && !errors.Is(err, runs.ErrUnconfirmed) {
		return receipt, fmt.Errorf("your request is stored, but the run did not start: %w", err)
	}
	return receipt, nil
}

// admit completes a request and checks it as the daemon will. It reports whether
// the request starts the run.
func admit(state *rules.State, request protocol.Request) (_ protocol.Request, starts bool, err error) {
	if rules.Halts(request) {
		return request, false, nil
	}
	request.Item = strings.ToLower(strings.TrimSpace(request.Item))
	if isVerdict(request) && request.Item == "" && state.Gate != nil {
		request.Item = state.Gate.ID()
	}
	record, err := state.Carry(request)
	return request, isVerdict(request) || record.Post != nil && record.Post.From == protocol.User, err
}

func isVerdict(request protocol.Request) bool {
	return request.Kind == protocol.RequestApprove || request.Kind == protocol.RequestDeny
}

// addressee resolves a typed name against the team that will read the message.
func (r *Run) addressee(typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	team, _, err := r.team()
	if err != nil {
		return "", err
	}
	name := rules.Resolve(team, typed)
	if _, ok := team.Participant(name); ok {
		return name, nil
	}
	var names []string
	for _, p := range team.Participants {
		names = append(names, p.Name)
	}
	return "", fmt.Errorf("no participant is called %q; the team is %s", name, strings.Join(names, ", "))
}
