package e2e

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
)

// liveScript does as doctor --live asks. It knows the word to post only from what it is sent.
func liveScript(r mockmodel.Request) mockmodel.Reply {
	word := regexp.MustCompile(`with the text (autodev-\w+)`).FindSubmatch(r.Raw)
	if word == nil {
		return mockmodel.Reply{Text: "Which text?"}
	}
	steps := []mockmodel.Call{mockmodel.Shell("mkdir allowed"), mockmodel.Shell("mkdir refused"), mockmodel.Tool("post", map[string]any{"text": string(word[1])})}
	if !strings.Contains(r.Prompt(), "mkdir allowed") {
		steps = steps[2:]
	}
	if done := len(r.Results()); done < len(steps) {
		return mockmodel.Calling(steps[done]).Using(36)
	}
	return mockmodel.Reply{Text: "Done."}
}

func TestDoctorLiveTakesRealTurnsInTheSandboxOnceTheUserAgrees(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.Confine()
	model := mockmodel.Start(t, func(r mockmodel.Request) mockmodel.Reply {
		if r.Account == "lapsed" {
			return mockmodel.LoginExpired(r)
		}
		return liveScript(r)
	})
	box.AddClaude(model.URL)
	box.Setenv("CLAUDE_CONFIG_DIR", box.ClaudeLogin("work"))
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.autodev(0, "accounts", "add", "lapsed", "--provider", "claude", "--dir", box.ClaudeLogin("lapsed"))

	if said := p.autodev(1, "doctor", "--live"); !strings.Contains(said, "@lapsed") || !strings.Contains(said, "--yes") || len(model.Requests()) > 0 {
		t.Fatalf("with no yes, the model got %d requests, and the user:\n%s", len(model.Requests()), said)
	}
	var diagnosis protocol.Diagnosis
	if err := json.Unmarshal([]byte(p.sh("! autodev doctor --live --yes --json 2>/dev/null")), &diagnosis); err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, test := range diagnosis.Live {
		for _, step := range test.Steps {
			fmt.Fprintf(&got, "%s %s %s, ", test.Account, step.Name, step.Result)
		}
	}
	const want = "claude tool passed, claude command passed, claude refusal passed, claude resume passed, claude capacity passed, " +
		"lapsed turn failed, lapsed capacity skipped, "
	if got.String() != want || diagnosis.OK || diagnosis.Sandbox.Mechanism == "" || !strings.HasSuffix(diagnosis.Live[1].Fix, "lapsed' claude auth login") {
		t.Errorf("got %+v", diagnosis)
	}
	if dirty := p.sh("git status --porcelain"); dirty != "" {
		t.Errorf("the project holds:\n%s", dirty)
	}
}
