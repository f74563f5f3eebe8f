package codex_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/codex"
)

func TestEveryCommandIsAskedAboutWhateverTheUsersSettings(t *testing.T) {
	r := newRig(t,
		mockmodel.Calling(mockmodel.Shell("touch refused")),
		mockmodel.Calling(mockmodel.Native("exec_command", map[string]any{"cmd": "touch allowed", "workdir": "sub"})),
		mockmodel.Reply{Text: "Done."},
	)
	r.configure("features.hooks = false")
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	r.box.Setenv("HTTP_PROXY", proxy.URL)
	r.shell("mkdir sub")
	turn := r.turn()
	turn.Model = "gpt-5.5"
	turn.Permit = func(request agent.Request) error {
		if strings.Contains(request.Command, "refused") || filepath.Base(request.Dir) != "sub" {
			return errors.New("post a gate")
		}
		return nil
	}
	r.run(turn)
	last := r.model.Requests()[2]
	wantIn(t, last.Results()[0].Text, "post a gate")
	if got := r.shell("git status --short -uall"); got != "?? sub/allowed\n" {
		t.Errorf("the checkout holds %q", got)
	}
	if strings.Contains(string(last.Raw), "autodev_gate") {
		t.Errorf("the model was shown the hook's server: %v", last.Tools)
	}
}

func TestNoCommandRunsWhenTheHookGetsNoAnswer(t *testing.T) {
	r := newRig(t, mockmodel.Calling(mockmodel.Shell("touch ran")), mockmodel.Reply{Text: "Done."})
	if err := codex.RunWithDeadHook(t.Context(), r.turn().Turn); err != nil {
		t.Fatal(err)
	}
	wantIn(t, r.model.Requests()[1].Results()[0].Text, "hook")
	if got := r.shell("git status --short"); got != "" {
		t.Errorf("the checkout holds %q", got)
	}
}

func TestASubagentsCommandsAreAskedAboutTooAndItCannotPost(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	model := mockmodel.Start(t, func(request mockmodel.Request) mockmodel.Reply {
		switch isSubagent, isFirst := request.Prompt() == "Remove it.", len(request.Results()) == 0; {
		case isSubagent && isFirst:
			return mockmodel.Calling(mockmodel.Shell("rm a.txt"), mockmodel.Tool("post", map[string]any{"text": "Done."}), mockmodel.Tool("read_thread", struct{}{}))
		case isFirst:
			return mockmodel.Calling(mockmodel.Native("multi_agent_v1__spawn_agent", map[string]any{"message": "Remove it."}))
		case isSubagent:
			for _, want := range []string{"post a gate", "you are a subagent", "The thread is empty"} {
				wantIn(t, fmt.Sprint(request.Results()), want)
			}
			cancel()
		}
		return mockmodel.Reply{Hang: true}
	})
	r.write(r.box.CodexConfig(), strings.ReplaceAll(r.config(), r.model.URL, model.URL))
	turn := r.turn()
	turn.Model, turn.Permit = "scripted", func(agent.Request) error { return errors.New("post a gate") }
	if _, err := (codex.Provider{}).Run(ctx, turn.Turn); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	r.shell("test -f a.txt")
}
