package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent/agenttest"
)

const (
	brokenSum     = "exports.sum = (a, b) => a - b;\n"
	fixedSum      = "exports.sum = (a, b) => a + b;\n"
	documentedSum = "// Adds two numbers.\n" + fixedSum
	sumTest       = `require("node:test")("sum", () => require("node:assert").equal(require("./sum").sum(2, 3), 5));` + "\n"
	sumGoal       = "Fix the failing tests, and document sum."
	sumConfig     = `{"checks": [{"name": "tests", "run": "node --test", "expect": "pass [1-9]"}]}`
	sumProof      = `require("node:assert").equal(require("../sum").sum(40, 2), 42);`
)

// sumProject is a repository whose test really fails.
type sumProject struct {
	testing.TB
	box *sandbox.Box
	dir string
}

func newSumProject(t testing.TB, box *sandbox.Box, builder, reviewer protocol.Provider) sumProject {
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	for name, content := range map[string]string{
		"sum.js":                            brokenSum,
		"sum.test.js":                       sumTest,
		".autodev/participants/builder.md":  fmt.Sprintf("---\nprovider: %s\neffort: high\n---\nYou build.\n", builder),
		".autodev/participants/reviewer.md": fmt.Sprintf("---\nprovider: %s\nwrites: false\n---\nYou review.\n", reviewer),
	} {
		p.write(name, content)
	}
	p.configure(sumConfig)
	p.sh("git add -A && git commit -qm 'Add sum' && ! node --test")
	return p
}

// configure turns the examiner off, as most scripts for the model have no part for it.
func (p sumProject) configure(config string) {
	p.write(".autodev/config.json", strings.Replace(config, "{", `{"examiner": false,`, 1))
}

func (p sumProject) write(name, content string) {
	path := filepath.Join(p.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.Fatal(err)
	}
}

func (p sumProject) sh(command string) string {
	p.Helper()
	return agenttest.Shell(p.TB, p.box, p.dir, command)
}

// autodev runs a command that must exit with code.
func (p sumProject) autodev(code int, args ...string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), binary(), args...)
	cmd.Dir, cmd.Env = p.dir, p.box.Env
	output, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		p.Fatalf("autodev %s: %v, want exit code %d\n%s\n%s", args[0], cmd.ProcessState, code, output, p.sh("autodev feed --last 40"))
	}
	return string(output)
}

func (p sumProject) thread() (posts []protocol.Post) {
	for line := range strings.Lines(p.autodev(0, "thread", "--json")) {
		var post protocol.Post
		if err := json.Unmarshal([]byte(line), &post); err != nil {
			p.Fatal(err)
		}
		posts = append(posts, post)
	}
	return posts
}

// speaker tells from its brief whose request this is.
func speaker(r mockmodel.Request) string {
	for _, name := range []string{"builder", "reviewer"} {
		if strings.Contains(string(r.Raw), "You are "+name+", one of a team") {
			return name
		}
	}
	if strings.Contains(string(r.Raw), "You are the examiner.") {
		return protocol.Examiner
	}
	return protocol.Audit
}

func post(kind, text, handoff string) mockmodel.Call {
	return mockmodel.Tool("post", map[string]any{"kind": kind, "text": text, "handoff": handoff})
}

// sumScript plays the team. The audit judges by what it reads in the checkout.
func sumScript(dir string) func(mockmodel.Request) mockmodel.Reply {
	sum := filepath.Join(dir, "sum.js")
	return func(r mockmodel.Request) mockmodel.Reply {
		results := r.Results()
		var steps []mockmodel.Call
		switch speaker(r) {
		case "builder":
			content, subject := fixedSum, "Fix sum"
			if strings.Contains(r.Prompt(), "audit (rejected)") {
				content, subject = documentedSum, "Document sum"
			}
			steps = []mockmodel.Call{
				mockmodel.Shell("rm sum.js"), mockmodel.Write(sum, content),
				mockmodel.Shell("git commit -qam '" + subject + "'"), post("work_done", subject+".", "reviewer"),
			}
		case protocol.Examiner:
			if len(results) > 0 {
				return mockmodel.Reply{Text: "The criteria are written."}
			}
			steps = []mockmodel.Call{mockmodel.Tool("criteria", map[string]any{"criteria": []map[string]any{
				{"id": "c1", "text": "sum adds", "proof": protocol.Proof{Run: "node proof/c1.js", Files: map[string]string{"proof/c1.js": sumProof}}},
				{"id": "c2", "text": "sum has a comment"},
			}})}
		case "reviewer":
			steps = []mockmodel.Call{
				mockmodel.Tool("read_thread", map[string]any{"limit": 2}),
				mockmodel.Write(filepath.Join(dir, "by-tool.txt"), "edited"), mockmodel.Shell("echo edited > by-shell.txt"),
				mockmodel.Shell("node --test"), post("done", "The test passes.", ""),
			}
		default:
			verdict := map[string]any{"accept": false, "text": "sum has no comment."}
			if len(results) > 0 && strings.Contains(results[0].Text, "Adds two numbers") {
				verdict = map[string]any{"accept": true, "text": "Fixed and documented."}
			}
			steps = []mockmodel.Call{mockmodel.Shell("cat sum.js"), mockmodel.Tool("verdict", verdict)}
		}
		if len(results) >= len(steps) {
			return mockmodel.Reply{Hang: true}
		}
		return mockmodel.Reply{Calls: steps[len(results):][:1], Usage: mockmodel.Usage{Input: 100, Output: 10}}
	}
}

func TestRealAgentsReachTheGoalInEitherRole(t *testing.T) {
	vendors := map[protocol.Provider]mockmodel.Vendor{protocol.Claude: mockmodel.Anthropic, protocol.Codex: mockmodel.OpenAI}
	for builder, reviewer := range map[protocol.Provider]protocol.Provider{protocol.Claude: protocol.Codex, protocol.Codex: protocol.Claude} {
		t.Run(string(builder)+" builds", func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			box.Confine()
			p := newSumProject(t, box, builder, reviewer)
			p.write(".autodev/config.json", sumConfig) // with the examiner
			model := mockmodel.Start(t, sumScript(p.dir))
			box.AddClaude(model.URL)
			box.AddCodex(model.URL)

			if output := p.autodev(0, "run", "--yes", sumGoal); !strings.Contains(output, "Completed: 1 proved, 1 judged") {
				t.Errorf("the run printed:\n%s", output)
			}

			var moves []string
			// The criteria come whenever the examiner has them.
			for _, post := range slices.DeleteFunc(p.thread(), func(post protocol.Post) bool { return post.Criteria }) {
				moves = append(moves, fmt.Sprintf("%s %s %s", post.From, post.Credit, post.Text))
			}
			want := []string{
				"builder commit Fix sum.", "reviewer  The test passes.", "audit  sum has no comment.",
				"builder commit Document sum.", "reviewer  The test passes.", "audit  Fixed and documented.",
			}
			if !slices.Equal(moves, want) {
				t.Fatalf("thread:\n%s", strings.Join(moves, "\n"))
			}
			p.sh("node --test")
			if dirty := p.sh("git status --porcelain"); dirty != "" {
				t.Errorf("the reviewer edited, or an agent left litter:\n%s", dirty)
			}

			openings := map[string][]mockmodel.Request{}
			for _, r := range model.Requests() {
				if name := speaker(r); (name == "builder" || name == "reviewer") && strings.Contains(string(r.Raw), "proof/c1.js") {
					t.Errorf("%s was shown the proof", name)
				}
				if len(r.Results()) == 0 {
					openings[speaker(r)] = append(openings[speaker(r)], r)
				}
			}
			checkOpenings(t, openings, vendors[builder], vendors[reviewer])
			if !slices.ContainsFunc(model.Requests(), func(r mockmodel.Request) bool {
				return speaker(r) == "reviewer" && len(r.Results()) == 4 &&
					strings.Contains(r.Results()[0].Text, "> Fix sum.") && strings.Contains(r.Results()[3].Text, "pass 1")
			}) {
				t.Error("the reviewer could not read the thread or run the check")
			}
		})
	}
}

// checkOpenings asserts on the first request of each turn.
func checkOpenings(t *testing.T, openings map[string][]mockmodel.Request, builds, reviews mockmodel.Vendor) {
	teamTools := []string{"read_thread", "post", "tell_user", "remember", "revise", "forget"}
	for name, want := range map[string]struct {
		vendor  mockmodel.Vendor
		tools   []string
		prompts [2]string
	}{
		"builder":  {builds, teamTools, [2]string{"tests: FAILED", " audit (rejected): sum has no comment."}},
		"reviewer": {reviews, teamTools, [2]string{" builder work_done (credit: commit) -> reviewer:\n> Fix sum.", "#5 builder work_done"}},
		"audit":    {builds, []string{"verdict", "prove"}, [2]string{"modified sum.js", "tests: passed"}},
	} {
		if len(openings[name]) != 2 {
			t.Fatalf("%s took %d turns, want 2", name, len(openings[name]))
		}
		for turn, r := range openings[name] {
			if r.Vendor != want.vendor || !strings.Contains(string(r.Raw), sumGoal) || !strings.Contains(r.Prompt(), want.prompts[turn]) {
				t.Errorf("%s's turn %d went to %s with:\n%s", name, turn+1, r.Vendor, r.Prompt())
			}
			for _, tool := range append(teamTools, "verdict", "prove", "criteria") {
				if r.HasTool(tool) != slices.Contains(want.tools, tool) {
					t.Errorf("%s was offered %v; is %s right?", name, r.Tools, tool)
				}
			}
			resumed := slices.ContainsFunc(r.History, func(m mockmodel.Message) bool { return m.Role == mockmodel.Assistant })
			if resumed != (turn == 1 && name != protocol.Audit) {
				t.Errorf("%s's turn %d: resumed history is %v", name, turn+1, resumed)
			}
		}
	}
	if again := openings["reviewer"][1]; strings.Contains(again.Prompt(), "Fix sum.") || !strings.Contains(string(again.Raw), "Posted as #") {
		t.Errorf("the reviewer's cursor did not move, or its history lacks its post:\n%s", again.Prompt())
	}
	if effort := openings["builder"][0].Effort; effort != "high" {
		t.Errorf("the builder's effort is %q", effort)
	}
}
