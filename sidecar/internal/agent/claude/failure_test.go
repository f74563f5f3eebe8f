package claude_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/claude"
)

func wantFailure(t *testing.T, err error, want agent.Failure) {
	t.Helper()
	got, ok := errors.AsType[*agent.Failure](err)
	if !ok || got == nil || got.Kind != want.Kind || got.Fix != want.Fix {
		t.Fatalf("got %#v, want %+v", err, want)
	}
	wantText(t, got.Message, want.Message)
}

func failing(status int, kind, message string) mockmodel.Reply {
	return mockmodel.Reply{Failure: &mockmodel.Failure{Status: status, Type: kind, Message: message}}
}

// The tests of package providers have the failures of a subscription.
func TestFailuresAreClassifiedInTheProvidersWords(t *testing.T) {
	loggedOut := func(box *sandbox.Box) { box.Unsetenv("ANTHROPIC_API_KEY") }
	for name, test := range map[string]struct {
		setUp func(*sandbox.Box)
		reply mockmodel.Reply
		want  agent.Failure
	}{
		"logged out": {loggedOut, mockmodel.Reply{}, agent.Failure{Kind: agent.LoginNeeded, Message: "Not logged in", Fix: "claude auth login"}},
		"bad key":    {nil, failing(401, "authentication_error", "invalid x-api-key"), agent.Failure{Kind: agent.LoginNeeded, Message: "ANTHROPIC_API_KEY"}},
		"rate limit": {nil, failing(429, "rate_limit_error", "Slow down"), agent.Failure{Kind: agent.UsageLimit, Message: "Slow down"}},
		"no server":  {func(box *sandbox.Box) { box.Setenv("ANTHROPIC_BASE_URL", closedServer(t)) }, mockmodel.Reply{}, agent.Failure{Kind: agent.Outage, Message: "onnect"}},
		"cut short":  {nil, mockmodel.Reply{Text: "And", StopReason: "model_context_window_exceeded"}, agent.Failure{Kind: agent.ContextOverflow, Message: "context window"}},
		"bad model":  {nil, failing(404, "not_found_error", "model: nope"), agent.Failure{Kind: agent.Unusable, Message: "model"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t)
			if test.setUp != nil {
				test.setUp(r.box)
			}
			r.script = func(mockmodel.Request) mockmodel.Reply { return test.reply }
			_, err := claude.Provider{}.Run(t.Context(), r.turn().Turn)
			wantFailure(t, err, test.want)
		})
	}
}

// closedServer is the URL of a server that has stopped.
func closedServer(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.NotFoundHandler())
	server.Close()
	return server.URL
}

func TestAModelThatTalksOfALimitHasNotFailed(t *testing.T) {
	r := newRig(t)
	turn := r.turn()
	if result := r.run(turn, mockmodel.Reply{Text: "API Error: 429 usage_limit_reached"}); result.Session.ID == "" {
		t.Errorf("got %+v", result)
	}
}

func TestAToolServerThatCannotStartFailsTheTurn(t *testing.T) {
	r := newRig(t)
	r.script = mockmodel.Sequence()
	turn := r.turn()
	turn.Tools = agent.ToolServer{Command: "false"}
	_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	wantFailure(t, err, agent.Failure{Kind: agent.Unusable, Message: "cannot post", Fix: "autodev doctor"})
}

func TestAMissingProgramNamesTheCommandThatInstallsIt(t *testing.T) {
	box := sandbox.New(t)
	want := agent.Failure{Kind: agent.NotInstalled, Message: "not installed", Fix: "npm install -g @anthropic-ai/claude-code"}
	_, err := claude.Provider{}.Run(t.Context(), agenttest.NewTurn(t, box, t.TempDir(), nil).Turn)
	wantFailure(t, err, want)
	wantFailure(t, claude.Provider{}.Probe(t.Context(), nil, box.Env).Failure, want)
}

func TestProbeFindsTheVersionAndLoginWithoutAModel(t *testing.T) {
	r := newRig(t)
	health := claude.Provider{}.Probe(t.Context(), nil, r.box.Env)
	if health.Failure != nil || !health.LoggedIn || !strings.HasPrefix(health.Version, "2.") || health.Path == "" {
		t.Errorf("with a key, got %+v", health)
	}
	r.box.Unsetenv("ANTHROPIC_API_KEY")
	health = claude.Provider{}.Probe(t.Context(), nil, r.box.Env)
	wantFailure(t, health.Failure, agent.Failure{Kind: agent.LoginNeeded, Message: "not logged in", Fix: "claude auth login"})
	if requests := r.model.Requests(); len(requests) > 0 {
		t.Errorf("the model got %d requests", len(requests))
	}
}
