package demo

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
)

// Agent is one turn of a scripted agent. It remembers nothing: it decides from
// the repository and the thread.
type Agent struct {
	// Name is examiner, builder, reviewer or audit.
	Name string
	Dir  string
	// Call uses one of the turn's tools.
	Call func(ctx context.Context, tool string, args map[string]any) (string, error)
	// Out hears what the agent is doing. Pace is how long each step stays in view.
	Out  io.Writer
	Pace time.Duration
}

// Play takes the turn.
func (a Agent) Play(ctx context.Context) error {
	switch a.Name {
	case protocol.Examiner:
		return a.examine(ctx)
	case "builder":
		return a.build(ctx)
	case "reviewer":
		return a.review(ctx)
	case protocol.Audit:
		return a.audit(ctx)
	default:
		return fmt.Errorf("the demo has no script for %q; `autodev demo` starts its own agents", a.Name)
	}
}

func (a Agent) show(ctx context.Context, step string) {
	fmt.Fprintln(a.Out, step)
	select {
	case <-time.After(a.Pace):
	case <-ctx.Done():
	}
}

func (a Agent) run(ctx context.Context, line string) (string, error) {
	a.show(ctx, "$ "+line)
	return Shell(ctx, a.Dir, line)
}

func (a Agent) edit(ctx context.Context, name, text string) error {
	a.show(ctx, "editing "+name)
	return os.WriteFile(filepath.Join(a.Dir, name), []byte(text), 0o600)
}

func (a Agent) post(ctx context.Context, kind protocol.Kind, handoff, text string) error {
	_, err := a.Call(ctx, "post", map[string]any{"kind": kind, "text": text, "handoff": handoff})
	return err
}
