package codex_test

import (
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/codex"
	"autodev/sidecar/internal/proc"
)

func TestMain(m *testing.M) {
	if len(os.Args) >= 4 && os.Args[1] == scriptedArgument {
		playScript(os.Args[2])
		return
	}
	agenttest.Main(m)
}

// rig is the real Codex, in a repository, before a scripted model.
type rig struct {
	t     *testing.T
	box   *sandbox.Box
	model *mockmodel.Server
	dir   string
}

func newRig(t *testing.T, replies ...mockmodel.Reply) *rig {
	t.Helper()
	next := mockmodel.Sequence(replies...)
	return newRigWithScript(t, func(request mockmodel.Request) mockmodel.Reply {
		// Codex may ask again before the interrupt reaches it, which must not use up the next turn's reply.
		if results := request.Results(); len(results) > 0 && strings.HasSuffix(results[len(results)-1].Text, "Posted.") {
			return mockmodel.Reply{Hang: true}
		}
		return next(request)
	})
}

func newRigWithScript(t *testing.T, script func(mockmodel.Request) mockmodel.Reply) *rig {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the real codex")
	}
	r := &rig{t: t, box: sandbox.New(t), model: mockmodel.Start(t, script)}
	r.box.EndWithin(hang.Test)
	r.box.AddCodex(r.model.URL)
	r.dir = agenttest.NewRepo(t, r.box)
	return r
}

func (r *rig) turn() *agenttest.Turn { return agenttest.NewTurn(r.t, r.box, r.dir, nil) }

func (r *rig) shell(command string) string {
	r.t.Helper()
	return agenttest.Shell(r.t, r.box, r.dir, command)
}

func (r *rig) write(path, content string) {
	r.t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) config() string { return r.shell("cat ~/.codex/config.toml") }

// configure adds top-level keys to the user's config.toml.
func (r *rig) configure(lines string) { r.write(r.box.CodexConfig(), lines+"\n"+r.config()) }

// run takes a turn that must succeed, leave no process and leave config.toml as it was.
func (r *rig) run(turn *agenttest.Turn) agent.Result {
	r.t.Helper()
	before := r.config()
	result, err := codex.Provider{}.Run(r.t.Context(), turn.Turn)
	if err != nil {
		r.t.Fatal(err)
	}
	if after := r.config(); after != before {
		r.t.Errorf("config.toml changed to:\n%s", after)
	}
	wantGone(r.t, turn)
	return result
}

func (r *rig) lastRequest() mockmodel.Request {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func post(text string) mockmodel.Call {
	return mockmodel.Tool("post", map[string]string{"kind": "say", "text": text})
}

func shell(command string) mockmodel.Reply { return mockmodel.Calling(mockmodel.Shell(command)) }

func wantGone(t *testing.T, turn *agenttest.Turn) {
	t.Helper()
	if started := turn.Processes(); len(started) != 1 || proc.Alive(started[0]) {
		t.Errorf("want one process, now gone; started %v", started)
	}
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000q", part, text)
		}
	}
}

func wantFailure(t *testing.T, err error, kind agent.FailureKind, words, fix string) {
	t.Helper()
	failure, _ := errors.AsType[*agent.Failure](err)
	if failure == nil || failure.Kind != kind || !strings.Contains(failure.Message, words) || failure.Fix != fix {
		t.Errorf("got %#v, want %s with %q and the fix %q", err, kind, words, fix)
	}
}

func texts(turn *agenttest.Turn, kind protocol.EventType) string {
	var lines []string
	for _, event := range turn.Events(kind) {
		lines = append(lines, strings.TrimSpace(event.Tool+" "+event.Text))
	}
	return strings.Join(lines, "\n")
}

func TestTurnCarriesItsSettingsAndReportsItsActivity(t *testing.T) {
	usage := mockmodel.Usage{Input: 100, Cached: 20, Output: 3}
	r := newRig(t,
		mockmodel.Reply{Thinking: "Look first.", Text: "Looking.", Calls: []mockmodel.Call{mockmodel.Shell(`echo "it's $HOME"`)}, Usage: usage},
		mockmodel.Reply{Calls: []mockmodel.Call{mockmodel.Write("b.txt", "two\n")}, Usage: usage},
		mockmodel.Reply{Calls: []mockmodel.Call{post("Done.")}, Usage: usage})
	turn := r.turn()
	turn.Model, turn.Effort = "gpt-5.5", "high"
	result := r.run(turn)

	first := r.model.Requests()[0]
	if first.Model != "gpt-5.5" || first.Effort != "high" || first.Prompt() != turn.Prompt || !first.HasTool("post") {
		t.Errorf("sent model %q, effort %q, prompt %q, tools %v", first.Model, first.Effort, first.Prompt(), first.Tools)
	}
	wantIn(t, first.System, turn.Brief)
	wantIn(t, texts(turn, protocol.EventThinking), "Look first.")
	wantIn(t, texts(turn, protocol.EventMessage), "Looking.")
	wantIn(t, texts(turn, protocol.EventTool), "shell echo \"it's $HOME\"\nedit b.txt\npost")
	want := protocol.Usage{InputTokens: 300, CachedTokens: 60, OutputTokens: 9}
	if live := turn.Events(protocol.EventUsage); result.Usage != want || len(live) != 3 || live[2].Usage != want {
		t.Errorf("usage is %+v, and live %+v", result.Usage, live)
	}
	if warnings := texts(turn, protocol.EventWarning); warnings != "" {
		t.Errorf("warned: %s", warnings)
	}
}

func TestNothingRunsAfterThePostEvenIfTheInterruptIsLate(t *testing.T) {
	r := newRig(t, mockmodel.Calling(post("Done."), mockmodel.Shell("touch batched")), shell("touch later"))
	turn := r.turn()
	// Codex needs no answer but the hook's to get through the script, so the interrupt can be held until then.
	turn.Heard = func(bool) {
		for limit := time.Now().Add(time.Second); turn.HasPosted() && len(r.model.Requests()) < 3 && time.Now().Before(limit); {
			time.Sleep(10 * time.Millisecond)
		}
	}
	r.run(turn)
	if status := r.shell("git status --porcelain"); status != "" {
		t.Errorf("the checkout has %q", status)
	}
}

func TestResumedTurnSeesItsPostsResultAndCountsOnlyItsOwnTokens(t *testing.T) {
	r := newRig(t,
		mockmodel.Reply{Calls: []mockmodel.Call{post("My first post.")}, Usage: mockmodel.Usage{Input: 500}},
		mockmodel.Reply{Calls: []mockmodel.Call{mockmodel.Shell("touch b.txt")}, Usage: mockmodel.Usage{Input: 7}})
	first := r.run(r.turn())
	turn := r.turn()
	turn.Session, turn.Prompt, turn.Effort = first.Session, "Again.", "low"
	second := r.run(turn)

	if second.Session != first.Session || second.Usage != (protocol.Usage{InputTokens: 7}) {
		t.Errorf("first %+v, second %+v", first, second)
	}
	sent := r.lastRequest()
	wantIn(t, string(sent.Raw), "My first post.", "Your post was delivered", "Posted.")
	if sent.Effort != "low" || sent.Prompt() != "Again." {
		t.Errorf("new settings did not hold: effort %q, results %v", sent.Effort, sent.Results())
	}
}

func TestLostSessionStartsAfresh(t *testing.T) {
	r := newRig(t, mockmodel.Calling(post("Done.")))
	turn := r.turn()
	turn.Session.ID = "01a2ae8d-0000-7000-8000-000000000000"
	if result := r.run(turn); result.Session.ID == "" || result.Session == turn.Session || len(turn.Posts()) != 1 {
		t.Errorf("got %+v and posts %q", result, turn.Posts())
	}
	wantIn(t, texts(turn, protocol.EventNote), "fresh session")
}

func TestCancellingMidCommandLeavesNoLitter(t *testing.T) {
	r := newRig(t, shell("sleep 600"))
	r.shell("mkdir .agents")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	turn := r.turn()
	turn.Emit = func(event protocol.Event) {
		if event.Tool == "shell" {
			cancel()
		}
	}
	result, err := codex.Provider{}.Run(ctx, turn.Turn)
	if !errors.Is(err, context.Canceled) || result.Session.ID == "" {
		t.Errorf("got %+v, %v", result, err)
	}
	wantGone(t, turn)
	if left := r.shell("ls -A; find .git -mindepth 1 -name '.*'"); left != ".agents\n.git\na.txt\n" {
		t.Errorf("the checkout holds %q", left)
	}
}

// The tests of package providers have the failures of a subscription.
func TestARefusedKeyIsNamed(t *testing.T) {
	r := newRig(t, mockmodel.Reply{Failure: &mockmodel.Failure{Status: 401, Message: "Bad key."}})
	_, err := codex.Provider{}.Run(t.Context(), r.turn().Turn)
	wantFailure(t, err, agent.LoginNeeded, "Bad key.", "export SCRIPTED_MODEL_KEY=YOUR_KEY")
}

func TestAStreamThatBreaksIsAnOutage(t *testing.T) {
	r := newRig(t, mockmodel.Reply{Failure: &mockmodel.Failure{Status: 200, Type: "server_error", Message: "Sorry."}})
	_, err := codex.Provider{}.Run(t.Context(), r.turn().Turn)
	wantFailure(t, err, agent.Outage, "Sorry.", "")
}

func TestDeadServerEndsAsAnOutage(t *testing.T) {
	t.Parallel() // It mostly waits.
	r := newRig(t)
	dead := httptest.NewServer(nil)
	dead.Close()
	r.write(r.box.CodexConfig(), strings.Replace(r.config(), r.model.URL, dead.URL, 1))
	turn := r.turn()
	_, err := codex.Provider{RetryLimit: time.Millisecond}.Run(t.Context(), turn.Turn)
	wantFailure(t, err, agent.Outage, "Reconnecting", "")
	wantIn(t, texts(turn, protocol.EventWarning), "Codex is retrying")
}

func TestProbeKnowsEachWayToReachAModel(t *testing.T) {
	r := newRig(t)
	probe := func() agent.Health { return codex.Provider{}.Probe(t.Context(), nil, r.box.Env) }
	wantReady := func() {
		t.Helper()
		health := probe()
		if health.Failure != nil || !health.LoggedIn || health.Path == "" || r.shell("codex --version") != "codex-cli "+health.Version+"\n" {
			t.Errorf("got %+v", health)
		}
	}
	wantReady()

	r.box.Unsetenv("SCRIPTED_MODEL_KEY")
	wantFailure(t, probe().Failure, agent.LoginNeeded, "needs a key", "export SCRIPTED_MODEL_KEY=YOUR_KEY")

	loggedOut := "features.plugins = false\nopenai_base_url = \"" + r.model.URL + "/v1\"\n"
	r.write(r.box.CodexConfig(), loggedOut)
	wantFailure(t, probe().Failure, agent.LoginNeeded, "not logged in", "codex login")
	_, err := codex.Provider{}.Run(t.Context(), r.turn().Turn)
	wantFailure(t, err, agent.LoginNeeded, "not logged in", "codex login")

	r.write(filepath.Join(r.box.Home, ".codex", "auth.json"), `{"OPENAI_API_KEY": "dummy"}`)
	wantReady()

	r.write(r.box.CodexConfig(), loggedOut+"model = = broken")
	wantFailure(t, probe().Failure, agent.Crashed, "config.toml", "")
}
