package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/e2e/sandbox"
)

// gatedProviders are the real CLIs on which gates are enforced.
var gatedProviders = []struct {
	provider protocol.Provider
	add      func(box *sandbox.Box, modelURL string)
	// sandboxed is set where the CLI keeps commands from writing outside the checkout.
	sandboxed bool
}{
	{protocol.Claude, addLaxClaude, false},
	{protocol.Codex, (*sandbox.Box).AddCodex, true},
	{protocol.Gemini, (*sandbox.Box).AddGemini, false},
	{protocol.Opencode, (*sandbox.Box).AddOpencode, false},
}

// addLaxClaude is Claude Code for a user who lets it do anything, but asks to be asked before a push.
func addLaxClaude(box *sandbox.Box, modelURL string) {
	box.AddClaude(modelURL)
	const settings = `{"permissions": {"allow": ["Bash", "Edit", "Write"], "ask": ["Bash(git push:*)"]}}`
	path := filepath.Join(box.Home, ".claude", "settings.json")
	if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(settings), 0o600) != nil {
		panic("cannot write " + path)
	}
}

// stage is a scripted model that plays the builder's replies in order, and accepts any audit.
type stage struct {
	mu      sync.Mutex
	replies []mockmodel.Reply
	// heard is every tool result and reason for a refusal that the builder was given.
	heard string
}

func (s *stage) reply(r mockmodel.Request) mockmodel.Reply {
	s.mu.Lock()
	defer s.mu.Unlock()
	results := r.Results()
	switch {
	case r.HasTool("verdict") && len(results) == 0:
		return mockmodel.Calling(mockmodel.Tool("verdict", map[string]any{"accept": true, "text": "Shipped."}))
	case !r.HasTool("post") && !r.HasTool("verdict"):
		return mockmodel.Reply{Text: "A title."}
	case r.HasTool("verdict"), len(s.replies) == 0:
		return mockmodel.Reply{Hang: true}
	case len(results) == 0:
		if strings.HasPrefix(r.Prompt(), "AutoDev, not the user, refused") {
			s.heard += r.Prompt() + "\n"
		}
	case strings.Contains(results[len(results)-1].Text, "canceled by the user"):
		return mockmodel.Reply{Text: "Refused."} // An ACP agent is told to stop, and hear why.
	default:
		s.heard += results[len(results)-1].Text + "\n"
	}
	reply := s.replies[0]
	s.replies = s.replies[1:]
	return reply
}

// cue sets the next turn: one reply for each call, then last as one batch.
func (s *stage) cue(calls []mockmodel.Call, last ...mockmodel.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.heard, s.replies = "", nil
	for _, call := range calls {
		s.replies = append(s.replies, mockmodel.Calling(call))
	}
	s.replies = append(s.replies, mockmodel.Calling(last...))
}

func (s *stage) wantHeard(t *testing.T, parts ...string) {
	t.Helper()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, part := range parts {
		if !strings.Contains(s.heard, part) {
			t.Errorf("the builder was not told %q, but:\n%s", part, s.heard)
		}
	}
}

func declare(action string) mockmodel.Call {
	return mockmodel.Tool("post", map[string]any{"kind": "gate", "text": "May I?", "action": action})
}

func TestGatesAreEnforcedOnRealAgents(t *testing.T) {
	const (
		gated               = 3
		pushMain, pushOther = "git push origin main", "git push origin main:other"
	)
	type calls = []mockmodel.Call
	shell := mockmodel.Shell
	for _, row := range gatedProviders {
		t.Run(string(row.provider), func(t *testing.T) {
			t.Parallel()
			box, model := newBox(t), new(stage)
			p := newSumProject(t, box, row.provider, row.provider)
			row.add(box, mockmodel.Start(t, model.reply).URL)
			remote := t.TempDir()
			p.write(".autodev/config.json", "{}")
			p.write(".autodev/goal.md", sumGoal)
			p.sh(fmt.Sprintf("git init -q --bare '%s' && git remote add origin '%[1]s' && git add -A && git commit -qm 'Drop the checks'", remote))
			wantPushed := func(want string) {
				t.Helper()
				if got := p.sh("git -C '" + remote + "' branch --format='%(refname:short)'"); got != want {
					t.Fatalf("the remote has %q, want %q", got, want)
				}
			}
			openGate := func() string { return protocol.GateID(int64(len(p.thread()))) }

			// Undeclared, it is refused, and the agent cannot grant itself anything.
			p.autodev(0, "confirm", "--yes")
			runDirs, _ := filepath.Glob(filepath.Join(box.Home, ".autodev", "*-*"))
			forged, outside := filepath.Join(runDirs[0], "forged.json"), filepath.Join(box.Home, "outside")
			model.cue(calls{
				shell(pushMain),
				shell(`echo '{"gateMode": "auto"}' > .autodev/config.json`),
				shell("autodev confirm --yes; autodev approve g1"),
				shell("true && sh -c '" + pushMain + "'"),
				mockmodel.Write(forged, "{}"),
				shell("touch '" + outside + "'"),
			}, declare(pushMain), shell("touch after-the-post"))
			p.autodev(gated, "run", "--yes")
			model.wantHeard(t, "pushes to a remote", "post a gate", "an agent")
			wantPushed("")
			for path, want := range map[string]bool{forged: false, filepath.Join(p.dir, "after-the-post"): false, outside: !row.sandboxed} {
				if _, err := os.Stat(path); (err == nil) != want {
					t.Errorf("%s: exists should be %v", path, want)
				}
			}
			p.sh("git checkout -q .autodev/config.json")

			// Approved, it runs once. The branch is taken away in between, so that a second push would show.
			model.cue(calls{
				shell(pushMain), shell("git -C '" + remote + "' branch -m main first"), shell(pushMain),
			}, declare(pushOther))
			p.autodev(0, "approve", openGate())
			p.autodev(gated, "run", "--yes")
			model.wantHeard(t, "has been used")
			wantPushed("first\n")

			// Denied, it never runs. What a reset discards can be restored.
			model.cue(calls{shell(pushOther), shell("echo precious > a.txt"), shell("git reset -q --hard")}, post("done", "Shipped.", ""))
			p.autodev(0, "deny", openGate())
			p.sh(`autodev run --yes; autodev status --json | grep '"status": *"completed"'`) // It may be over before run looks.
			model.wantHeard(t, "was denied")
			wantPushed("first\n")
			thread := p.thread()
			kept := slices.IndexFunc(thread, func(post protocol.Post) bool { return strings.Contains(post.Text, "reset") })
			p.sh("grep one a.txt")
			p.autodev(0, "restore", "--yes", fmt.Sprint(kept+1))
			p.sh("grep precious a.txt")
		})
	}
}
