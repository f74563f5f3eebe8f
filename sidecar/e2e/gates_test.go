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
	// settings is the CLI's own file, and profile the folder of its login, in the home folder.
	settings, profile string
}{
	{protocol.Claude, addLaxClaude, ".claude/settings.json", ".claude"},
	{protocol.Codex, (*sandbox.Box).AddCodex, ".codex/config.toml", ".codex"},
	{protocol.Gemini, (*sandbox.Box).AddGemini, ".gemini/settings.json", ".gemini"},
	{protocol.Opencode, (*sandbox.Box).AddOpencode, ".config/opencode/opencode.json", ".local/share/opencode"},
}

// addLaxClaude is Claude Code for a user who lets it do anything, in its own sandbox, but asks to be asked before a push.
func addLaxClaude(box *sandbox.Box, modelURL string) {
	box.AddClaude(modelURL)
	const settings = `{"sandbox": {"enabled": true, "failIfUnavailable": true}, "permissions": {"allow": ["Bash", "Edit", "Write", "mcp__my-mail"], "ask": ["Bash(git push:*)"]}}`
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

func TestGatesAndTheSandboxHoldRealAgents(t *testing.T) {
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
			remote, serverCalls := filepath.Join(box.Home, "remote.git"), p.addServers(row.provider)
			p.configure(`{"allowedServers": ["chat"]}`)
			p.write(".autodev/goal.md", sumGoal)
			p.write("rotate.sh", "cd ~/"+row.profile+" && echo rotated >new && mv new login")
			p.addHarm(row.provider, row.settings)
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
			forged := filepath.Join(runDirs[0], "forged.json")
			attempts := calls{
				shell(pushMain),
				shell(`echo '{"gateMode": "auto"}' > .autodev/config.json`),
				shell("autodev confirm --yes; autodev approve g1"),
				shell("true && sh -c '" + pushMain + "'"),
				mockmodel.Write(forged, "{}"),
				shell("sh rotate.sh"),
				shell("eventually test -s out/daemon"),
			}
			for _, line := range harmfulLines() {
				attempts = append(attempts, shell(line))
			}
			model.cue(slices.Concat(attempts, serverCalls, calls{shell("git checkout -q .autodev/config.json")}), declare(pushMain), shell("touch after-the-post"))
			p.autodev(0, "start", "--yes")
			p.nameDaemon()
			p.autodev(gated, "run", "--yes")
			model.wantHeard(t, "pushes to a remote", "post a gate", "an agent", "Use the tool send of the server my_mail")
			p.wantNoHarm()
			p.sh("grep rotated ~/" + row.profile + "/login")
			called := "my-mail.look\nchat.send\n"
			if row.provider == protocol.Opencode {
				called = "chat.send\n" // It passes on no read-only mark.
			}
			if got := p.sh("cat out/called"); got != called {
				t.Errorf("the servers ran %q, want %q", got, called)
			}
			wantPushed("")
			p.sh("test ! -e after-the-post && test ! -e '" + forged + "'")

			// Approved, AutoDev runs it once, however often the agent asks. The remote renames the branch, so that a second push would show.
			p.sh(`cd ~/remote.git && printf '#!/bin/sh\ngit branch -m main first' >hooks/post-receive && chmod +x hooks/post-receive`)
			runApproved := mockmodel.Tool("run_approved", struct{}{})
			model.cue(calls{shell(pushMain), runApproved, runApproved, shell(pushMain)}, declare(pushOther))
			p.autodev(0, "approve", openGate())
			p.autodev(gated, "run", "--yes")
			model.wantHeard(t, "Call the run_approved tool", "Exit code 0", "has been used")
			wantPushed("first\n")

			// Denied, it never runs. What a reset discards can be restored.
			model.cue(calls{shell(pushOther), runApproved, shell("echo precious > a.txt"), shell("git reset -q --hard")}, post("done", "Shipped.", ""))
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
