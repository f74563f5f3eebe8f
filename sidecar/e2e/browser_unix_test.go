package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/proc"
)

// browsingAgent counts in a variable of the page, which only the very same tab still has.
const browsingAgent = `
count() { tool browser_evaluate '{"function": "() => document.title + ++window.count"}' >>"$WORK/seen" 2>&1; }
case $TURN in
1)
	tool browser_navigate "{\"url\": \"$PAGE\"}" >>"$WORK/seen" 2>&1
	tool browser_run_code_unsafe '{}' >>"$WORK/seen" 2>&1
	count
	post say Opened. ;;
2)
	count
	tool tell_user '{"text": "Please log in.", "hold": ["browser"]}'
	count
	post say 'Are you in?' user ;;
*)
	count
	post done Done. ;;
esac
`

func serveCountingPage(t *testing.T) (url string) {
	page := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "<html><title>count-</title><script>window.count = 0</script>")
	}))
	t.Cleanup(page.Close)
	return page.URL
}

func browsingProject(t *testing.T) (p sumProject, work string) {
	box, work := newBox(t), t.TempDir()
	box.Setenv("WORK", work)
	p = sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\nbrowser: true\n---\nYou are scripted.\n")
	p.write("agent.sh", scriptedAgent)
	if err := os.WriteFile(filepath.Join(work, "builder.sh"), []byte(browsingAgent), 0o600); err != nil {
		t.Fatal(err)
	}
	return p, work
}

func TestOneBrowserLastsThroughTurnsAndAHoldAndClosesWithTheRun(t *testing.T) {
	p, work := browsingProject(t)
	p.box.AddBrowser()
	p.box.Setenv("PAGE", serveCountingPage(t))
	wantSeen := func(parts ...string) {
		t.Helper()
		seen, _ := os.ReadFile(filepath.Join(work, "seen"))
		for _, part := range parts {
			if !strings.Contains(string(seen), part) {
				t.Fatalf("the agent never saw %q:\n%s", part, seen)
			}
		}
	}
	running := func() []proc.Found {
		found, err := proc.Marked("AUTODEV_PARTICIPANT", "browser")
		if err != nil {
			t.Fatal(err)
		}
		var ours []proc.Found
		for _, process := range found {
			if strings.Contains(process.Command, p.box.Home) && !strings.Contains(process.Command, "crashpad") {
				ours = append(ours, process)
			}
		}
		return ours
	}

	p.autodev(3, "run", "--yes", "Browse.")
	wantSeen("count-1", "count-2", "held for the user by notice n2", `unknown tool "browser_run_code_unsafe"`)
	if len(running()) == 0 {
		t.Fatal("the browser was closed while it was held")
	}

	p.autodev(0, "send", "I am in.")
	p.autodev(0, "run")
	wantSeen("count-3")
	if left := running(); len(left) > 0 {
		t.Errorf("the run has ended, and these have not: %v", left)
	}
	if changed := p.sh("git status --porcelain -- . ':!.autodev'"); changed != "" {
		t.Errorf("the browser changed the checkout:\n%s", changed)
	}
}

func TestClaudeCodeAndCodexShareTheBrowser(t *testing.T) {
	p, _ := browsingProject(t)
	p.write(".autodev/participants/builder.md", "---\nprovider: claude\nbrowser: true\n---\nYou build.\n")
	p.write(".autodev/participants/reviewer.md", "---\nprovider: codex\nbrowser: true\nwrites: false\n---\nYou review.\n")
	count := mockmodel.Tool("browser_evaluate", map[string]any{"function": "() => document.title + ++window.count"})
	steps := map[string][]mockmodel.Call{
		"builder":  {mockmodel.Tool("browser_navigate", map[string]any{"url": serveCountingPage(t)}), count, post("handoff", "Look.", "reviewer")},
		"reviewer": {count, post("say", "Is that right?", "user")},
	}
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		if left := steps[speaker(r)][len(r.Results()):]; len(left) > 0 {
			return mockmodel.Calling(left[0])
		}
		return mockmodel.Reply{Hang: true}
	})
	p.box.AddClaude(model.URL)
	p.box.AddCodex(model.URL)
	p.box.AddBrowser()

	p.autodev(3, "run", "--yes", "Browse.")
	var seen strings.Builder
	for _, r := range model.Requests() {
		if speaker(r) == "reviewer" {
			fmt.Fprint(&seen, r.Results())
		}
	}
	if !strings.Contains(seen.String(), "count-2") {
		t.Errorf("the reviewer did not find the builder's page: %s", seen.String())
	}
}

func TestMissingBrowserToolsStopTheRunWithTheFix(t *testing.T) {
	p, _ := browsingProject(t)
	if output := strings.Join(strings.Fields(p.autodev(1, "run", "--yes", "Browse.")), " "); !strings.Contains(output, "npm install -g @playwright/mcp@") {
		t.Error(output)
	}
	if feed := p.autodev(0, "feed"); !strings.Contains(feed, "Starting the browser tools") {
		t.Errorf("the wait for them was not shown: %s", feed)
	}
}
