package check

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"autodev/shared/protocol"
)

func TestPassesThatShareAPortTakeTurns(t *testing.T) {
	home := t.TempDir()
	granted := func(ports ...int) Pass {
		pass := Pass{Shell: unconfined(), Dir: home, Checks: []protocol.Check{{Name: "tests", Run: "echo ok"}}}
		pass.Shell.Run.Project.Dir, pass.Shell.Allowed.Ports = filepath.Join(home, "project"), ports
		pass.Log = func(name string) string { return filepath.Join(home, name+".log") }
		return pass
	}
	passes := func(ctx context.Context, pass Pass) {
		t.Helper()
		if results, err := pass.Run(ctx); err != nil || !results[0].Passed {
			t.Fatal(results, err)
		}
	}
	inTurn, release, err := granted(5432).takePorts(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	passes(inTurn, granted(5432))
	passes(t.Context(), granted(6379))

	// The first thing that a pass says is that it waits.
	waiting := granted(6379, 5432, 5432)
	ctx, cancel := context.WithCancel(t.Context())
	waiting.Emit = func(protocol.Event) { cancel() }
	place := func(context.Context) (string, func(), error) { return "", nil, errors.New("it did not wait") }
	if _, err := waiting.Prove(ctx, "proof", protocol.Proof{}, place); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var said []protocol.EventType
	waiting.Emit = func(event protocol.Event) {
		said = append(said, event.Type)
		release()
	}
	if passes(t.Context(), waiting); said[0] != protocol.EventNote {
		t.Errorf("the checks did not wait: %v", said)
	}
}
