//go:build editor

// Package editor runs the scenarios of extension/e2e in a sandbox, beside the scripted model.
// .ci/editor installs what they need and passes it here.
package editor

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
)

func TestMain(m *testing.M) { sandbox.Main(m) }

// TestEditor runs the command that follows the test's flags.
func TestEditor(t *testing.T) {
	box := sandbox.New(t)
	box.EndWithin(2 * hang.Test) // It holds many tests.
	script := filepath.Join(box.Home, "model.json")
	box.Setenv("EDITOR_TEST_MODEL_SCRIPT", script)
	box.AddClaude(mockmodel.Start(t, playFile(t, script)).URL)
	installForLoginShell(t, box, "claude")

	cmd := exec.CommandContext(t.Context(), "env", flag.Args()...)
	cmd.Dir, cmd.Env = "../../..", box.Env
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
}

// installForLoginShell hides a program from an editor that was not started from a shell.
func installForLoginShell(t *testing.T, box *sandbox.Box, name string) {
	t.Helper()
	dir := filepath.Join(box.Home, "agents")
	for _, err := range []error{
		os.Mkdir(dir, 0o700),
		os.Rename(filepath.Join(box.Bin, name), filepath.Join(dir, name)),
		// The system's profile has just put the machine's own programs on PATH.
		os.WriteFile(filepath.Join(box.Home, ".profile"), []byte("PATH='"+dir+":"+box.Bin+"'\n"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	box.Setenv("SHELL", filepath.Join(box.Bin, "sh"))
}

// step is one reply of the model: a shell command, or a call to one of AutoDev's tools.
type step struct {
	Shell string         `json:"shell"`
	Tool  string         `json:"tool"`
	Args  map[string]any `json:"args"`
}

// playFile follows the script that a scenario wrote: the steps of a turn, by speaker.
func playFile(t *testing.T, path string) func(mockmodel.Request) mockmodel.Reply {
	return func(r mockmodel.Request) mockmodel.Reply {
		var script map[string][]step
		data, err := os.ReadFile(path)
		if err == nil {
			err = json.Unmarshal(data, &script)
		}
		if err != nil {
			t.Errorf("the model's script: %v", err)
		}
		steps := script["audit"]
		for speaker := range script {
			if strings.Contains(string(r.Raw), "You are "+speaker+", one of a team") {
				steps = script[speaker]
			}
		}
		done := len(r.Results())
		if strings.Contains(string(r.Raw), "You are the examiner.") {
			// No tool ends its turn.
			if steps = script["examiner"]; done >= len(steps) {
				return mockmodel.Reply{Text: "Those are the criteria."}
			}
		}
		if done >= len(steps) {
			return mockmodel.Reply{Hang: true}
		}
		if next := steps[done]; next.Tool != "" {
			return mockmodel.Calling(mockmodel.Tool(next.Tool, next.Args))
		}
		return mockmodel.Calling(mockmodel.Shell(steps[done].Shell))
	}
}
