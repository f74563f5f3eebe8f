//go:build unix

package command

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

// scripted is a turn for a scripted agent, and what it reported.
type scripted struct {
	agent.Turn
	process protocol.Process
	events  []string
}

func script(t *testing.T, source string) *scripted {
	s := &scripted{}
	s.Turn = agent.Turn{
		Dir: t.TempDir(), Program: []string{"sh", "-c", source},
		Env:   []string{"PATH=" + os.Getenv("PATH"), "AUTODEV_PARTICIPANT=builder"},
		Brief: "brief\n", Prompt: "prompt\n",
		Started: func(p protocol.Process) { s.process = p },
		Emit:    func(e protocol.Event) { s.events = append(s.events, string(e.Type)+" "+e.Text) },
	}
	return s
}

func (s *scripted) run(ctx context.Context) error {
	_, err := Provider{}.Run(ctx, s.Turn)
	return err
}

func (s *scripted) wantEvents(t *testing.T, want ...string) {
	t.Helper()
	if err := s.run(t.Context()); err != nil || !slices.Equal(s.events, want) {
		t.Errorf("got %q, %v; want %q", s.events, err, want)
	}
}

func TestPromptGoesToStdinAndOutputToTheFeed(t *testing.T) {
	script(t, `tr '\n' /; printf '\r\n\n\033[31m%s\033[0m' "$AUTODEV_PARTICIPANT" >&2`).
		wantEvents(t, "agent.message brief//prompt/", "agent.message builder")
}

func TestFailingWithoutReadingThePromptIsOnlyAWarning(t *testing.T) {
	s := script(t, "exit 3")
	s.Prompt = strings.Repeat("x", 1<<20)
	s.wantEvents(t, "warning sh exited with code 3")
}

func TestEndlessLineIsCut(t *testing.T) {
	script(t, `head -c 5000000 /dev/zero | tr '\0' x`).wantEvents(t, "agent.message "+strings.Repeat("x", maxLineBytes)+"…")
}

func TestExit75IsAUsageLimitInTheProgramsWords(t *testing.T) {
	failure, _ := errors.AsType[*agent.Failure](script(t, "echo back at noon; exit 75").run(t.Context()))
	if failure == nil || failure.Kind != agent.UsageLimit || !strings.Contains(failure.Message, "back at noon") {
		t.Errorf("got %+v", failure)
	}
}

func TestMissingProgramIsNotInstalled(t *testing.T) {
	for _, program := range [][]string{nil, {"no-such-agent"}, {"./no-such-agent"}} {
		s := script(t, "")
		s.Program = program
		ran, _ := errors.AsType[*agent.Failure](s.run(t.Context()))
		for _, failure := range []*agent.Failure{ran, Provider{}.Probe(t.Context(), program, s.Env).Failure} {
			if failure == nil || failure.Kind != agent.NotInstalled {
				t.Errorf("%q: got %+v", program, failure)
			}
		}
	}
	if health := (Provider{}).Probe(t.Context(), []string{"sh"}, nil); health.Failure != nil || health.Path == "" {
		t.Errorf("sh: got %+v", health)
	}
}

func TestCancellingEndsTheAgent(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := script(t, "echo working; sleep 600")
	s.Emit = func(protocol.Event) { cancel() }
	if err := s.run(ctx); !errors.Is(err, context.Canceled) || s.process.PID == 0 || proc.Alive(s.process) {
		t.Errorf("got %v; alive %v", err, proc.Alive(s.process))
	}
}

func TestAgentThatLingersAfterItsPostIsEndedWithoutComplaint(t *testing.T) {
	if testing.Short() {
		t.Skip("waits out the grace")
	}
	posted := make(chan struct{})
	close(posted)
	s := script(t, "exec sleep 600")
	s.Posted = posted
	s.wantEvents(t)
	if proc.Alive(s.process) {
		t.Error("still alive")
	}
}
