//go:build unix

package e2e

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent/agenttest"
	"autodev/sidecar/internal/proc"
)

func (p sumProject) status() (view protocol.RunView) {
	if err := json.Unmarshal([]byte(p.autodev(0, "status", "--json")), &view); err != nil {
		p.Fatal(err)
	}
	return view
}

func TestClosingTheTerminalDoesNotStopTheRun(t *testing.T) {
	box := newBox(t)
	box.Setenv("TERM", "xterm")
	box.Setenv("WORK", box.Home)
	p := sumProject{t, box, agenttest.NewRepo(t, box)}
	p.write("agent.sh", scriptedAgent)
	p.write(".autodev/participants/builder.md", "---\nprovider: command\ncommand: [sh, agent.sh]\n---\nYou are scripted.\n")
	p.sh(`echo 'post say Begun.; exit' >"$WORK/1.sh"; echo 'block go; post done Done.' >"$WORK/2.sh"; echo '. "$WORK/$TURN.sh"' >"$WORK/builder.sh"`)
	term := onTerminal(t, box.Env, "-C", p.dir, "run", "--yes", "Follow the script.")
	term.await("Begun.")
	daemon := p.status().PID

	// The kernel hangs up on the session's leader, and a shell then on its jobs.
	if err := term.keys.Close(); err != nil {
		t.Fatal(err)
	}
	_ = syscall.Kill(-term.cmd.Process.Pid, syscall.SIGHUP)
	_ = term.cmd.Wait()

	if view := p.status(); !view.Alive || view.PID != daemon {
		t.Fatalf("daemon %d did not outlive the terminal: %+v", daemon, view)
	}
	p.autodev(1, "new-run", "--yes") // The daemon still holds the run.
	p.sh(`touch "$WORK/go"`)
	p.autodev(0, "run")
	if posts := p.thread(); len(posts) != 3 || posts[1].Text != "Done." {
		t.Errorf("thread: %+v", posts)
	}
}

func TestRealAgentsResumeAfterAKillInMidTurn(t *testing.T) {
	for _, provider := range []protocol.Provider{protocol.Claude, protocol.Codex} {
		t.Run(string(provider), func(t *testing.T) {
			t.Parallel()
			box := newBox(t)
			p := sumProject{t, box, agenttest.NewRepo(t, box)}
			p.write(".autodev/participants/builder.md", "---\nprovider: "+string(provider)+"\n---\nYou build.\n")
			p.configure("{}")
			midTurn := make(chan struct{}, 1)
			model := mockmodel.Start(t, interruptedScript(filepath.Join(p.dir, "half.txt"), midTurn))
			box.AddClaude(model.URL)
			box.AddCodex(model.URL)
			p.write(".autodev/goal.md", "Finish the file.\n")
			p.autodev(0, "start", "--yes")

			receive(t, midTurn)
			view := p.status()
			doomed, err := proc.Marked(protocol.EnvRunDir, view.Dir)
			if err != nil || len(doomed) == 0 {
				t.Fatalf("no agent is at work: %v", err)
			}
			if err := syscall.Kill(view.PID, syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			receive(t, midTurn)
			if slices.ContainsFunc(doomed, func(found proc.Found) bool { return proc.Alive(found.Process) }) {
				t.Errorf("some of the dead daemon's agent runs beside the next: %v", doomed)
			}
			p.autodev(0, "run")

			if posts := p.thread(); len(posts) != 2 || posts[0].Text != "Resumed." {
				t.Errorf("thread: %+v", posts)
			}
			if kept := p.sh("git show HEAD:half.txt"); !strings.Contains(kept, "half done") {
				t.Errorf("the baseline holds %q", kept)
			}
		})
	}
}

// interruptedScript writes a file and hangs. Asked again, it reports whether its
// history still holds that write. It signals midTurn at both points.
func interruptedScript(path string, midTurn chan<- struct{}) func(mockmodel.Request) mockmodel.Reply {
	var hung atomic.Bool
	return func(r mockmodel.Request) mockmodel.Reply {
		switch opening := len(r.Results()) == 0; {
		case speaker(r) == protocol.Audit && opening:
			return mockmodel.Calling(mockmodel.Tool("verdict", map[string]any{"accept": true, "text": "Accepted."}))
		case opening && !hung.Load():
			return mockmodel.Calling(mockmodel.Write(path, "half done\n"))
		case opening:
			midTurn <- struct{}{}
			if slices.ContainsFunc(r.History, func(m mockmodel.Message) bool { return len(m.Calls) > 0 }) {
				return mockmodel.Calling(post("done", "Resumed.", ""))
			}
			return mockmodel.Calling(post("done", "Began afresh.", ""))
		case !hung.Swap(true):
			midTurn <- struct{}{}
		}
		return mockmodel.Reply{Hang: true}
	}
}

func receive(t *testing.T, signal <-chan struct{}) {
	t.Helper()
	select {
	case <-signal:
	case <-time.After(patience):
		t.Fatal("the scripted model was never asked")
	}
}
