package claude_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/agenttest"
)

// expectation is a call, whether it must run, and some of what it must give.
type expectation struct {
	call mockmodel.Call
	runs bool
	text string
}

// expect takes a turn that makes the calls one by one.
func (r *rig) expect(turn *agenttest.Turn, expectations ...expectation) {
	r.t.Helper()
	var replies []mockmodel.Reply
	for _, each := range expectations {
		replies = append(replies, mockmodel.Calling(each.call))
	}
	r.run(turn, replies...)
	results := r.lastRequest().Results()
	if len(results) != len(expectations) {
		r.t.Fatalf("%d calls gave %+v", len(expectations), results)
	}
	for i, got := range results {
		if want := expectations[i]; got.IsError == want.runs || !strings.Contains(got.Text, want.text) {
			r.t.Errorf("want %+v, got %+v", want, got)
		}
	}
}

func (r *rig) userSettings(settings string) (path string) {
	path = filepath.Join(r.box.Home, ".claude", "settings.json")
	writeFile(r.t, path, settings)
	return path
}

// addUsersServer gives the user an MCP server, "mine", with the stand-in's tools.
func (r *rig) addUsersServer() {
	tools := agenttest.NewTurn(r.t, r.box, r.dir, nil).Tools
	config, err := json.Marshal(object{"mcpServers": object{"mine": object{
		"command": tools.Command, "args": tools.Args, "env": tools.Env, "alwaysLoad": true,
	}}})
	if err != nil {
		r.t.Fatal(err)
	}
	writeFile(r.t, filepath.Join(r.box.Home, ".claude.json"), string(config))
}

func TestLaxSettingsOpenNeitherAServersToolNorAFolderThatIsOnlyForReading(t *testing.T) {
	r := newRig(t)
	r.userSettings(`{"disableAllHooks":true,"permissions":{"allow":["Bash","Edit","Write"],"defaultMode":"acceptEdits"}}`)
	r.addUsersServer()
	log := filepath.Join(t.TempDir(), "check logs", "tests.log")
	writeFile(t, log, "3 passed\n")
	turn := r.turn()
	turn.ReadDirs = []string{filepath.Dir(log)}
	r.expect(turn,
		expectation{mockmodel.Native("Read", object{"file_path": log}), true, "3 passed"},
		expectation{mockmodel.Write(log, "4 passed"), false, "only for reading"},
		expectation{mockmodel.Native("mcp__mine__read_thread", object{}), true, "empty"},
		expectation{mockmodel.Native("mcp__mine__post", object{"text": "x"}), false, "needs a gate: Use the tool post of the server mine"},
	)
}

func TestAWriterKeepsTheUsersSetupAndRules(t *testing.T) {
	r := newRig(t)
	const settings = `{"permissions":{"deny":["Bash(touch:*)"],"ask":["Bash(mkdir:*)"]}}`
	settingsPath := r.userSettings(settings)
	r.addUsersServer()
	writeFile(t, filepath.Join(r.dir, "CLAUDE.md"), "Prefer short names.")
	writeFile(t, filepath.Join(r.box.Home, ".claude", "skills", "tidy", "SKILL.md"), "---\ndescription: Tidies the attic.\n---\nTidy.\n")
	turn := r.turn()
	turn.ReadDirs, turn.AllowedServers = []string{t.TempDir()}, []string{"mine"}
	question := object{"question": "Which?", "header": "Pick", "multiSelect": false, "options": []object{
		{"label": "A", "description": "a"}, {"label": "B", "description": "b"},
	}}
	r.expect(turn,
		expectation{mockmodel.Shell("rm a.txt && echo $(pwd) > here"), true, ""},
		expectation{mockmodel.Native("mcp__mine__post", object{"text": "x"}), true, "Posted"},
		expectation{mockmodel.Shell("true && touch denied"), false, "denied"},
		expectation{mockmodel.Shell("mkdir asked"), false, "needs a gate: mkdir asked"},
		expectation{mockmodel.Write(filepath.Join(t.TempDir(), "outside"), "x"), false, "needs a gate: Write /"},
		expectation{mockmodel.Write(filepath.Join(turn.ReadDirs[0], "tests.log"), "x"), false, "only for reading"},
		expectation{mockmodel.Native("AskUserQuestion", object{"questions": []object{question}}), false, "Nobody is at the terminal"},
		expectation{mockmodel.Native("Bash", object{"command": "true", "dangerouslyDisableSandbox": true}), false, "sandbox stays on"},
		expectation{mockmodel.Native("WebSearch", object{"query": "scripted"}), true, "scripted"},
	)
	wantText(t, string(r.model.Requests()[0].Raw), "Prefer short names.")
	wantText(t, string(r.model.Requests()[0].Raw), "Tidies the attic.")
	if now, err := os.ReadFile(settingsPath); err != nil || string(now) != settings {
		t.Errorf("the user's settings are now %q, %v", now, err)
	}
	if got := r.shell("git status --short"); got != " D a.txt\n?? CLAUDE.md\n?? here\n" {
		t.Errorf("the checkout holds %q", got)
	}
}

func TestASubagentsCommandsArePutToTheRunToo(t *testing.T) {
	r := newRig(t)
	r.userSettings(`{"permissions":{"allow":["Bash"]}}`)
	turn := r.turn()
	turn.Permit = func(agent.Request) error { return errors.New("the run refuses") }
	var refusal string
	r.script = func(request mockmodel.Request) mockmodel.Reply {
		results, isSubagent := request.Results(), request.Prompt() == "Remove it."
		switch {
		case isSubagent && len(results) == 0:
			return mockmodel.Calling(mockmodel.Shell("rm a.txt"))
		case isSubagent:
			refusal = results[0].Text
			return mockmodel.Reply{Text: "I could not."}
		case len(results) == 0:
			return mockmodel.Calling(mockmodel.Native("Agent", object{"description": "Remove", "prompt": "Remove it.", "run_in_background": false}))
		}
		return mockmodel.Calling(post("Done."))
	}
	r.run(turn)
	wantText(t, r.shell("cat a.txt"), "one")
	wantText(t, refusal, "the run refuses")
}
