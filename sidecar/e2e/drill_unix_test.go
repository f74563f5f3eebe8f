//go:build unix

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/drill"
	"autodev/sidecar/internal/proc"
)

// runDrill returns the verdict, the names of what is missing, and what a person was shown.
func runDrill(t *testing.T, box *sandbox.Box, program string, flags ...string) (result protocol.DrillResult, missing []string, shown string) {
	t.Helper()
	var progress bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, append([]string{"drill", "--json"}, flags...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = box.Bin, box.Env, &progress
	output, _ := cmd.Output()
	shown = progress.String() + string(output)
	if err := json.Unmarshal(output, &result); err != nil || result.Passed != (cmd.ProcessState.ExitCode() == 0) {
		t.Fatalf("%v, with %v:\n%s", cmd.ProcessState, err, shown)
	}
	for _, finding := range result.Findings {
		if !finding.Found {
			missing = append(missing, finding.Name)
		}
	}
	if left, _ := proc.Marked("AUTODEV_HOME", result.Home); len(left) > 0 {
		t.Errorf("the drill left %v running", left)
	}
	records, _ := filepath.Glob(filepath.Join(result.Home, "capacity", "*.json"))
	for _, path := range records {
		if record, _ := os.ReadFile(path); bytes.Contains(record, []byte(`"cap"`)) {
			t.Errorf("the drill left a cap: %s", record)
		}
	}
	return result, missing, shown
}

func TestDrillPassesWithScriptedAgentsAndKeepsItsEvidence(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	box.Setenv("AGENTKIT_CAPACITY_CRITICAL", "1") // The user's own thresholds have no say in it.
	box.Confine()
	result, _, shown := runDrill(t, box, binary())
	if !result.Passed || result.Real || !strings.Contains(shown, "is capped to 8%") {
		t.Fatal(shown)
	}
	for _, name := range []string{"drill.json", "acts.jsonl", "check.log", "packets/1.json", "packets/1.accepted.json", "packets/2.json", "packets/2.accepted.json"} {
		if info, err := os.Stat(filepath.Join(result.Evidence, name)); err != nil || info.Size() == 0 {
			t.Errorf("the evidence lacks %s: %v", name, err)
		}
	}
	if _, err := os.Stat(filepath.Join(box.Home, ".autodev")); err == nil {
		t.Error("the drill wrote in the user's home")
	}
	box.Setenv("AUTODEV_HOME", result.Home)
	report := sumProject{t, box, result.Root}.autodev(0, "report")
	for _, want := range []string{`\| relay \| merged · `, `packet accepted\*\* relay: .*\.json`, `after a handover.*was accepted. \(epoch 2.*\.json`} {
		if !regexp.MustCompile(want).MatchString(report) {
			t.Errorf("the report lacks %s:\n%s", want, report)
		}
	}
}

// faults are statements that break the product, each put at the top of a function in a build that only this test has.
var faults = []struct{ name, file, function, statement string }{
	{"handoff", "swarm/lane_driver.go", "Successor", "return protocol.Capacity{}, false"},
	{"acceptance", "engine/handoff/accept.go", "Accept", "return nil, nil"},
	{"handover", "swarm/plan/lead.go", "dueHandover", "return nil"},
	{"ask", "swarm/plan/mail.go", "applyReply", `a.Reply = &protocol.Reply{ID: a.Reply.ID, Text: "lost"}`},
}

// buildFaulty makes a binary that has whichever fault $FAULT names.
func buildFaulty(t *testing.T) string {
	dir := t.TempDir()
	replaced := map[string]string{}
	for _, fault := range faults {
		path := filepath.Join("..", "internal", fault.file)
		source, err := os.ReadFile(path)
		opening := regexp.MustCompile(`(?m)^func (\(.*?\) )?` + fault.function + `\(.*\{$`)
		if err != nil || !opening.Match(source) {
			t.Fatalf("%s has no function %s to break: %v", path, fault.function, err)
		}
		source = opening.ReplaceAll(source, fmt.Appendf(nil, "$0 if faulty.Getenv(`FAULT`) == %q { %s };", fault.name, fault.statement))
		source = bytes.Replace(source, []byte("import ("), []byte(`import (faulty "os";`), 1)
		replaced[path] = filepath.Join(dir, fault.name+".go")
		if err := os.WriteFile(replaced[path], source, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	overlay, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "autodev")
	data, err := json.Marshal(map[string]any{"Replace": replaced})
	if err := errors.Join(err, os.WriteFile(overlay, data, 0o600)); err != nil {
		t.Fatal(err)
	}
	if err := sandbox.Build(program, "-overlay", overlay); err != nil {
		t.Fatal(err)
	}
	return program
}

func TestDrillFailsWhenAnyOnePartOfTheProductIsBroken(t *testing.T) {
	t.Parallel()
	program := buildFaulty(t)
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			box.Setenv("FAULT", fault.name)
			result, missing, shown := runDrill(t, box, program)
			// A drill that never gets its move ends early, and so lacks what would have followed.
			want := map[string][]string{"acceptance": {"acceptance", "handover"}, "ask": {"ask"}}[fault.name]
			if result.Passed || !slices.Contains(missing, fault.name) ||
				want != nil && !slices.Equal(missing, want) || want == nil && !strings.Contains(result.Problem, "never left it") {
				t.Errorf("it lacks %v:\n%s", missing, shown)
			}
		})
	}
}

// playDrill is a scripted model that makes the calls of the drill's scripted agent. It
// replays the turn with the results so far, and answers with the first call that has none.
func playDrill(r mockmodel.Request) mockmodel.Reply {
	results := r.Results()
	reply := mockmodel.Reply{Hang: true}
	answer := func(call mockmodel.Call) (string, error) {
		if len(results) == 0 {
			if reply.Hang {
				reply = mockmodel.Calling(call).Using(10)
			}
			return "", errors.New("not answered yet")
		}
		result := results[0]
		// Codex does not tell the model that a call was refused, other than by its words.
		if results = results[1:]; result.IsError || strings.Contains(result.Text, "Refused: ") {
			return "", errors.New(result.Text)
		}
		return result.Text, nil
	}
	agent := drill.Agent{
		Role: "lane", Prompt: r.Prompt(),
		Call:  func(tool string, args map[string]any) (string, error) { return answer(mockmodel.Tool(tool, args)) },
		Shell: func(line string) (string, error) { return answer(mockmodel.Shell(line)) },
	}
	switch task := ownTask.FindSubmatch(r.Raw); {
	case r.HasTool("verdict"):
		agent.Role = "review"
	case r.HasTool("plan"):
		agent.Role = "lead"
	case task != nil:
		agent.Task = string(task[1])
	}
	if err := agent.Play(); err != nil && reply.Hang {
		return mockmodel.Reply{Text: err.Error()} // A call failed, so no post will end the turn.
	}
	return reply
}

var ownTask = regexp.MustCompile(`# Your task: (\w+)`)

func TestRealDrillPassesOnClaudeAndCodex(t *testing.T) {
	t.Parallel()
	box := newBox(t)
	p := sumProject{t, box, box.Bin}
	model := mockmodel.Start(t, playDrill)
	model.SetLimits("two", mockmodel.Reply{}.Using(20).Limits)
	p.logIn("two", protocol.Codex, model.URL)
	if refused := p.autodev(1, "drill", "--real", "--yes"); !strings.Contains(refused, "needs 2 accounts that have a reading") {
		t.Error(refused)
	}
	// Claude Code would ask only Anthropic for a reading between turns.
	box.AddClaude(model.URL)
	probe := fmt.Sprintf(`echo '{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":10,"resets_at":%q}]}]}'`, time.Now().Add(time.Hour).Format(time.RFC3339))
	p.autodev(0, "accounts", "add", "one", "--provider", "claude", "--dir", box.ClaudeLogin("one"), "--probe", probe)
	if asked := p.autodev(1, "drill", "--real"); !strings.Contains(asked, "@one (claude)") || !strings.Contains(asked, "--yes") || len(model.Requests()) > 0 {
		t.Errorf("it did not ask first:\n%s", asked)
	}

	result, _, shown := runDrill(t, box, binary(), "--real", "--yes")

	if !result.Passed || !result.Real {
		box.Setenv("AUTODEV_HOME", result.Home)
		t.Fatal(shown, sumProject{t, box, result.Root}.autodev(0, "feed", "--last", "60"))
	}
	for _, vendor := range []mockmodel.Vendor{mockmodel.Anthropic, mockmodel.OpenAI} {
		if !slices.ContainsFunc(model.Requests(), func(r mockmodel.Request) bool { return r.Vendor == vendor && r.HasTool("plan") }) {
			t.Errorf("%s never led", vendor)
		}
	}
	if after := p.autodev(0, "capacity") + p.autodev(0, "capacity", "leases"); strings.Contains(after, "critical") || strings.Contains(after, "drill") {
		t.Errorf("the user's accounts are left with:\n%s", after)
	}
}
