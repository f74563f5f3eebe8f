// Package agenttest stands in for the engine in providers' tests: it makes turns,
// serves them tools and records what comes back. Only tests import it.
package agenttest

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/agent"
)

// Main is the TestMain of a package that uses NewTurn.
func Main(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == relayArgument {
		os.Exit(relay())
	}
	sandbox.Main(m)
}

// Turn is a turn to give a provider, and the record of what came of it.
type Turn struct {
	agent.Turn

	posted chan struct{}

	mu        sync.Mutex
	events    []protocol.Event
	posts     []string
	processes []protocol.Process
}

// NewTurn makes a writer's turn in dir, with the box's environment as it is now.
// Its tools are post{kind,text} and read_thread{}; post's result carries postMeta.
func NewTurn(t testing.TB, box *sandbox.Box, dir string, postMeta map[string]any) *Turn {
	t.Helper()
	turn := &Turn{posted: make(chan struct{})}
	tools := turn.serveTools(t, postMeta)
	env := slices.Clone(box.Env)
	for name, value := range tools.Env {
		env = append(env, name+"="+value)
	}
	turn.Turn = agent.Turn{
		Dir: dir, GitDirs: []string{filepath.Join(dir, ".git")}, Env: env,
		Brief: "You are the builder.", Prompt: "It is your turn.", Tools: tools, Posted: turn.posted,
		Permit:  PermitCommands,
		Started: func(process protocol.Process) { record(turn, &turn.processes, process) },
		Emit:    func(event protocol.Event) { record(turn, &turn.events, event) },
	}
	return turn
}

// PermitCommands is a new turn's Permit: every command may run, and no other deed be done.
func PermitCommands(request agent.Request) error {
	if request.Deed != "" {
		return errors.New("needs a gate: " + request.Deed)
	}
	return nil
}

// Events returns the emitted events of one type.
func (t *Turn) Events(kind protocol.EventType) []protocol.Event {
	return slices.DeleteFunc(recorded(t, &t.events), func(event protocol.Event) bool { return event.Type != kind })
}

// Posts returns the text of each call to post.
func (t *Turn) Posts() []string { return recorded(t, &t.posts) }

// Processes returns the processes that the provider said it had started.
func (t *Turn) Processes() []protocol.Process { return recorded(t, &t.processes) }

// Post does what a call to the post tool does.
func (t *Turn) Post(text string) {
	if record(t, &t.posts, text) == 1 {
		close(t.posted)
	}
}

func record[T any](turn *Turn, list *[]T, item T) (count int) {
	turn.mu.Lock()
	defer turn.mu.Unlock()
	*list = append(*list, item)
	return len(*list)
}

func recorded[T any](turn *Turn, list *[]T) []T {
	turn.mu.Lock()
	defer turn.mu.Unlock()
	return slices.Clone(*list)
}

// NewRepo makes a repository whose one commit, "First", holds a.txt with "one\n".
func NewRepo(t testing.TB, box *sandbox.Box) string {
	t.Helper()
	dir := t.TempDir()
	Shell(t, box, dir, "git init -q && echo one > a.txt && git add . && git commit -qm First")
	return dir
}

// Shell runs a command line in dir and returns its output. It must succeed.
func Shell(t testing.TB, box *sandbox.Box, dir, command string) string {
	t.Helper()
	shell := exec.CommandContext(t.Context(), filepath.Join(box.Bin, "sh"), "-c", command)
	shell.Dir, shell.Env = dir, box.Env
	out, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, out)
	}
	return string(out)
}
