package claude_test

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/agent/claude"
	"autodev/sidecar/internal/proc"
)

func TestMain(m *testing.M) { agenttest.Main(m) }

type object = map[string]any

// rig is the real Claude Code in a repository, facing a scripted model.
type rig struct {
	t      *testing.T
	box    *sandbox.Box
	model  *mockmodel.Server
	dir    string
	script func(mockmodel.Request) mockmodel.Reply
}

func newRig(t *testing.T) *rig {
	t.Helper()
	if testing.Short() {
		t.Skip("runs the real Claude Code")
	}
	r := &rig{t: t, box: sandbox.New(t)}
	r.model = mockmodel.Start(t, func(request mockmodel.Request) mockmodel.Reply { return r.script(request) })
	r.box.EndWithin(hang.Test)
	r.box.AddClaude(r.model.URL)
	r.dir = agenttest.NewRepo(t, r.box)
	return r
}

func (r *rig) turn() *agenttest.Turn {
	return agenttest.NewTurn(r.t, r.box, r.dir, claude.EndTurnMeta())
}

// run takes a turn that must not fail or warn.
func (r *rig) run(turn *agenttest.Turn, replies ...mockmodel.Reply) agent.Result {
	r.t.Helper()
	if len(replies) > 0 {
		r.script = mockmodel.Sequence(replies...)
	}
	result, err := claude.Provider{}.Run(r.t.Context(), turn.Turn)
	if warnings := turn.Events(protocol.EventWarning); err != nil || len(warnings) > 0 {
		r.t.Fatalf("Run: %v, with warnings %v", err, warnings)
	}
	return result
}

func (r *rig) lastRequest() mockmodel.Request {
	requests := r.model.Requests()
	return requests[len(requests)-1]
}

func (r *rig) shell(command string) string {
	r.t.Helper()
	return agenttest.Shell(r.t, r.box, r.dir, command)
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
}

func post(text string) mockmodel.Call { return mockmodel.Tool("post", object{"text": text}) }

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in %.600q", want, got)
	}
}

func wantGone(t *testing.T, turn *agenttest.Turn) {
	t.Helper()
	if processes := turn.Processes(); len(processes) == 0 || slices.ContainsFunc(processes, proc.Alive) {
		t.Errorf("want processes that are all gone, got %v", processes)
	}
}

func TestAWriterEditsCommitsAndEndsAtItsPost(t *testing.T) {
	r := newRig(t)
	turn := r.turn()
	turn.Model, turn.Effort = "sonnet", "low"
	const commit = "git add . && git commit -qm Second"
	r.run(turn,
		mockmodel.Reply{Thinking: "Hmm.", Text: "Writing.", Calls: []mockmodel.Call{mockmodel.Write(filepath.Join(r.dir, "b.txt"), "two\n")}},
		mockmodel.Calling(mockmodel.Shell(commit)),
		mockmodel.Calling(post("Done."), mockmodel.Shell("touch late"), post("Again.")),
	)

	if got := r.shell("git show HEAD:b.txt; git status --short"); got != "two\n" {
		t.Errorf("want the commit and nothing after the post, got %q", got)
	}
	if posts, requests := turn.Posts(), len(r.model.Requests()); !slices.Equal(posts, []string{"Done."}) || requests != 3 {
		t.Errorf("got posts %q and %d requests", posts, requests)
	}
	sent := r.model.Requests()[0]
	wantText(t, sent.Model, "sonnet")
	if sent.Effort != "low" || sent.Prompt() != turn.Prompt || !sent.HasTool("post") {
		t.Errorf("the model was sent effort %q, prompt %q and tools %v", sent.Effort, sent.Prompt(), sent.Tools)
	}
	var activity []string
	for _, event := range slices.Concat(turn.Events(protocol.EventThinking), turn.Events(protocol.EventMessage), turn.Events(protocol.EventTool)) {
		activity = append(activity, strings.TrimSpace(event.Tool+" "+event.Text))
	}
	if want := []string{"Hmm.", "Writing.", "Write b.txt", "Bash " + commit, "post", "Bash touch late", "post"}; !slices.Equal(activity, want) {
		t.Errorf("activity is %q, want %q", activity, want)
	}
	wantGone(t, turn)
}

func TestAResumedTurnHasItsHistoryAndCountsOnlyItself(t *testing.T) {
	r := newRig(t)
	usage := mockmodel.Usage{Input: 100, Cached: 1000, Output: 10}
	replies := []mockmodel.Reply{
		{Calls: []mockmodel.Call{mockmodel.Shell("true")}, Usage: usage},
		{Calls: []mockmodel.Call{post("The first post.")}, Usage: usage},
	}
	first := r.run(r.turn(), replies...)
	turn := r.turn()
	turn.Session, turn.Prompt = first.Session, "Your turn again."
	second := r.run(turn, replies...)

	wantText(t, string(r.lastRequest().Raw), "The first post.")
	wantText(t, r.lastRequest().System, turn.Brief)
	want := protocol.Usage{InputTokens: 200, CachedTokens: 2000, OutputTokens: 20, CostUSD: second.Usage.CostUSD}
	if second.Usage != want || first.Usage.CostUSD <= 0 || math.Abs(second.Usage.CostUSD-first.Usage.CostUSD) > 1e-9 {
		t.Errorf("like turns used %+v and %+v", first.Usage, second.Usage)
	}
	if live := turn.Events(protocol.EventUsage); len(live) != 2 || live[0].Usage.Tokens() != 1110 || live[1].Usage.Tokens() != 2220 {
		t.Errorf("live usage is %+v", live)
	}
	if second.Session.ID != first.Session.ID {
		t.Errorf("session %q became %q", first.Session.ID, second.Session.ID)
	}
}

func TestALostSessionGivesWayToAFreshOne(t *testing.T) {
	r := newRig(t)
	turn := r.turn()
	turn.Session = agent.Session{ID: "11111111-1111-4111-8111-111111111111", Spent: protocol.Usage{CostUSD: 9}}
	result := r.run(turn, mockmodel.Reply{Calls: []mockmodel.Call{post("Here.")}, Usage: mockmodel.Usage{Input: 100}})
	if id := result.Session.ID; id == "" || id == turn.Session.ID || result.Usage.CostUSD <= 0 || len(turn.Posts()) != 1 {
		t.Errorf("got %+v and posts %q", result, turn.Posts())
	}
	if notes := turn.Events(protocol.EventNote); len(notes) != 1 || !strings.Contains(notes[0].Text, "No conversation found") {
		t.Errorf("notes are %+v", notes)
	}
}

func TestALongBriefArrivesWholeAndAPromptStaysText(t *testing.T) {
	r := newRig(t)
	writeFile(t, filepath.Join(r.dir, "private.txt"), "not for the model")
	turn := r.turn()
	turn.Brief = strings.Repeat("Réparez les tests. ", 60_000) + "The end."
	turn.Prompt = "/clear and see @private.txt"
	r.run(turn, mockmodel.Calling(post("Read.")))
	sent := r.lastRequest()
	if !strings.Contains(sent.System, turn.Brief) || sent.Prompt() != turn.Prompt || strings.Contains(string(sent.Raw), "not for the model") {
		t.Errorf("the model got %d bytes of system prompt, and the history %+v", len(sent.System), sent.History)
	}
}

func TestAnAgentThatWaitsForABackgroundTaskCanStillPost(t *testing.T) {
	r := newRig(t)
	turn := r.turn()
	turn.Emit = func(event protocol.Event) {
		if event.Text == "I will wait." { // A task that ended before this would wake nobody.
			writeFile(t, filepath.Join(r.dir, "end"), "")
		}
	}
	r.run(turn,
		mockmodel.Calling(mockmodel.Native("Bash", object{"command": "until test -e end; do sleep 0.2; done", "run_in_background": true})),
		mockmodel.Reply{Text: "I will wait."},
		mockmodel.Calling(post("It ended.")),
	)
	if len(turn.Posts()) != 1 {
		t.Errorf("got posts %q", turn.Posts())
	}
}

func TestACancelledTurnEndsAtOnceAndCanBeResumed(t *testing.T) {
	r := newRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	usage := mockmodel.Usage{Input: 100, Output: 10}
	r.script = func(request mockmodel.Request) mockmodel.Reply {
		if len(request.Results()) == 0 {
			return mockmodel.Reply{Calls: []mockmodel.Call{mockmodel.Shell("echo half-way")}, Usage: usage}
		}
		cancel()
		return mockmodel.Reply{Hang: true}
	}
	turn := r.turn()
	cut, err := claude.Provider{}.Run(ctx, turn.Turn)
	if !errors.Is(err, context.Canceled) || cut.Usage.Tokens() != 110 {
		t.Fatalf("got %+v, %v", cut, err)
	}
	wantGone(t, turn)

	turn = r.turn()
	turn.Session = cut.Session
	next := r.run(turn, mockmodel.Reply{Calls: []mockmodel.Call{post("Back.")}, Usage: usage})
	wantText(t, string(r.lastRequest().Raw), "half-way")
	if next.Usage.Tokens() != 110 {
		t.Errorf("the next turn used %+v", next.Usage)
	}
}

func TestAnIgnoredEffortIsReported(t *testing.T) {
	r := newRig(t)
	r.script = mockmodel.Sequence()
	turn := r.turn()
	turn.Effort = "hihg"
	_, err := claude.Provider{}.Run(t.Context(), turn.Turn)
	if warnings := turn.Events(protocol.EventWarning); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0].Text, "hihg") {
		t.Errorf("got %v and warnings %+v", err, warnings)
	}
}

func TestABackgroundCommandDoesNotOutliveThePost(t *testing.T) {
	t.Parallel() // It waits out the grace.
	r := newRig(t)
	r.box.Setenv(protocol.EnvRunDir, r.dir)
	r.box.Setenv("CLAUDECODE", "1") // As when AutoDev is started from inside Claude Code.
	r.run(r.turn(),
		mockmodel.Calling(mockmodel.Native("Bash", object{"command": "sleep 60", "run_in_background": true})),
		mockmodel.Calling(post("Done.")),
	)
	if left, err := proc.Marked(protocol.EnvRunDir, r.dir); err != nil || len(left) > 0 {
		t.Errorf("left running: %+v, %v", left, err)
	}
}
