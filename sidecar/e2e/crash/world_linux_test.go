package crash

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// patience bounds every wait, so that a test fails instead of hanging.
const patience = hang.Wait

// The limits are out of the way, since faults cost turns.
const scriptConfig = `{"waitBaseSec": 0.03, "maxTurns": 1000000, "maxTalkTurns": 1000, "maxAcceptChecks": 1000,
	"checks": [{"name": "built", "run": "echo built"}]}`

// world is one user with one confirmed project, whose team is not committed yet.
type world struct {
	testing.TB
	runs.Run
	box *sandbox.Box
	// faults lists what has been done to the run, for the report of a failure.
	faults []string
	// cutShort is set once the run has been asked to pause, as no fault is left for it.
	cutShort bool
	// starting is set while the soak has `autodev start` running.
	starting atomic.Bool
}

func newWorld(t testing.TB, config string, agentArgs ...string) *world {
	w := &world{TB: t, box: sandbox.New(t)}
	self, err := os.Executable()
	w.must(err)
	w.box.Link(agentProgram, self)

	root := filepath.Join(w.box.Home, "project")
	participant := fmt.Sprintf("---\nprovider: command\ncommand: [%s]\n---\nYou are scripted.\n",
		strings.Join(append([]string{agentProgram}, agentArgs...), ", "))
	for name, text := range map[string]string{
		project.GoalFile: "Follow the script.\n", project.ConfigFile: config,
		"participants/builder.md": participant, "participants/reviewer.md": participant,
	} {
		w.write(filepath.Join(root, project.Folder, name), text)
	}
	w.Project, err = project.Find(root, filepath.Join(w.box.Home, project.Folder))
	w.Run = runs.Current(w.Project)
	w.must(err)
	w.run("sh", "-c", "git init -q --template= && git commit -q --allow-empty -m 'First commit'")
	files, err := w.Project.Files()
	w.must(err)
	w.must(w.Confirm(files))

	t.Cleanup(func() {
		w.killAll()
		if t.Failed() {
			t.Logf("faults:\n%s\nthe feed ends:\n%s\nthe daemon's log ends:\n%s",
				strings.Join(w.faults, "\n"), w.tail(w.FeedPath()), w.tail(w.DaemonLogPath()))
		}
	})
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(path, text string) {
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o600))
}

// read takes a missing file for an empty one.
func read(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

func (w *world) tail(path string) string {
	text := read(path)
	return text[max(len(text)-1500, 0):]
}

func (w *world) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = w.Project.Root, w.box.Env
	return cmd
}

func (w *world) run(program string, args ...string) string {
	w.Helper()
	output, err := w.command(program, args...).CombinedOutput()
	if err != nil {
		w.Fatalf("%s %s: %v\n%s", filepath.Base(program), strings.Join(args, " "), err, output)
	}
	return string(output)
}

func (w *world) state() *rules.State {
	w.Helper()
	state, err := ledger.Read(w.Run)
	w.must(err)
	return state
}

func (w *world) thread() []protocol.Post {
	w.Helper()
	thread, err := readThread(w.ThreadPath())
	w.must(err)
	return thread
}

func (w *world) killAll() {
	deadline := time.Now().Add(patience)
	for found := w.box.Processes(); len(found) > 0; found = w.box.Processes() {
		if time.Now().After(deadline) {
			w.Fatalf("these will not die: %v", found)
		}
		sandbox.KillFound(w.TB, found)
	}
}

// owed is what the user has to say to a run that has stopped for them, in order.
func owed(state *rules.State) (requests []protocol.Request) {
	if state.Gate != nil {
		for _, notice := range state.Notices {
			requests = append(requests, protocol.Request{Kind: protocol.RequestAnswer, Item: notice.ID(), Text: tag("answered")})
		}
		return append(requests, protocol.Request{Kind: protocol.RequestApprove, Item: state.Gate.ID(), Text: tag("approved")})
	}
	if state.Question != nil {
		requests = append(requests, protocol.Request{Kind: protocol.RequestMessage, Text: tag("replied")})
	}
	return requests
}
