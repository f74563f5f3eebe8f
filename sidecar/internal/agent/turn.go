package agent

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
)

// Start is the one place where an adapter starts an agent's program, which is ended when ctx is.
// The error is a *Failure, or ctx's.
func (t Turn) Start(ctx context.Context, cli CLI, args ...string) (*proc.Child, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	child, err := sandbox.Start(proc.Spec{Argv: cli.command(t.Program, args...), Dir: t.Dir, Env: t.Env, MergeOutput: cli.MergeOutput}, t.Sandbox)
	if err != nil {
		return nil, cli.startFailure(t.Program, err)
	}
	if t.Started != nil {
		t.Started(child.Process)
	}
	context.AfterFunc(ctx, child.End)
	return child, nil
}

// WithGrace returns a context that also ends once grace has passed since the turn's post.
func (t Turn) WithGrace(ctx context.Context, grace time.Duration) (context.Context, context.CancelCauseFunc) {
	ctx, end := context.WithCancelCause(ctx)
	go func() {
		defer end(nil)
		if alarm.Await(ctx, t.Posted) == nil {
			_ = alarm.Sleep(ctx, grace)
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

// Notef puts a note in the feed.
func (t Turn) Notef(format string, args ...any) {
	t.Emit(protocol.Event{Type: protocol.EventNote, Text: fmt.Sprintf(format, args...)})
}

// Warnf puts a warning in the feed.
func (t Turn) Warnf(format string, args ...any) {
	t.Emit(protocol.Event{Type: protocol.EventWarning, Text: fmt.Sprintf(format, args...)})
}

// ShortPath is a path as the feed shows it: from Dir, if it lies there.
func (t Turn) ShortPath(path string) string {
	if inside, err := filepath.Rel(t.Dir, path); err == nil && filepath.IsLocal(inside) {
		return inside
	}
	return path
}
