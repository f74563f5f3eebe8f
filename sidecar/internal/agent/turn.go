package agent

import (
	"context"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// Start is the one place where an adapter starts an agent's program. A probe, which
// has no turn, fills in only Program, Dir and Env. CLI.StartFailure explains the error.
func (t Turn) Start(cli CLI, args ...string) (*proc.Child, error) {
	child, err := sandbox.Start(proc.Spec{Argv: cli.Command(t.Program, args...), Dir: t.Dir, Env: t.Env, MergeOutput: cli.MergeOutput}, t.Sandbox)
	if err == nil && t.Started != nil {
		t.Started(child.Process)
	}
	return child, err
}

// WithGrace returns a context that also ends once grace has passed since the turn's post.
func (t Turn) WithGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		defer end(nil)
		select {
		case <-t.Posted:
		case <-ctx.Done():
		}
		select {
		case <-time.After(grace):
		case <-ctx.Done():
		}
	}()
	return ctx, end
}

// HasPosted reports whether Posted is closed.
func (t Turn) HasPosted() bool {
	select {
	case <-t.Posted:
		return true
	default:
		return false
	}
}

// Pulse reports output of any sort, and whether a command or tool of the agent's
// is now running. An agent that is neither heard nor busy has stalled.
func (t Turn) Pulse(busy bool) {
	if t.Heard != nil {
		t.Heard(busy)
	}
}

// ReportSession passes on the session's id, if anyone listens.
func (t Turn) ReportSession(session Session) {
	if t.SessionOpened != nil {
		t.SessionOpened(session)
	}
}

// Warnf puts a warning in the feed. A probe has no feed.
func (t Turn) Warnf(format string, args ...any) {
	if t.Emit != nil {
		t.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf(format, args...)})
	}
}
