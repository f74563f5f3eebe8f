package e2e

import (
	"bufio"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/uri"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/rpc/rpctest"
)

// workspace is a repository whose scripted builder runs script.
type workspace struct {
	t    testing.TB
	box  *sandbox.Box
	root string
}

func newWorkspace(t testing.TB, script string) workspace {
	w := workspace{t: t, box: newBox(t)}
	w.root = filepath.Join(w.box.Home, "project")
	team := filepath.Join(w.root, ".autodev", "participants")
	command, _ := json.Marshal([]string{"sh", "-c", script})
	w.must(os.MkdirAll(team, 0o700))
	w.must(os.WriteFile(filepath.Join(team, "builder.md"), []byte("---\nprovider: command\ncommand: "+string(command)+"\n---\nScripted.\n"), 0o600))
	w.must(w.command("git", "init").Run())
	return w
}

func (w workspace) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w workspace) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(filepath.Join(w.box.Bin, program), args...)
	cmd.Dir, cmd.Env, cmd.Stderr = w.root, w.box.Env, os.Stderr
	return cmd
}

func (w workspace) openEditor() (*rpctest.Client, *exec.Cmd) {
	cmd := w.command("autodev", "sidecar", "--stdio")
	cmd.Stderr = w.t.Output()
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	w.must(errors.Join(inErr, outErr, cmd.Start()))
	client := rpctest.Connect(w.t, out, in)
	client.Initialize(string(uri.File(w.root)))
	return client, cmd
}

func startRun(c *rpctest.Client) {
	wish := protocol.PrepareParams{Goal: "Wait."}
	opening := rpctest.Call(c, protocol.MethodPrepare, wish)
	rpctest.Call(c, protocol.MethodRun, protocol.RunParams{PrepareParams: wish, Digest: opening.Digest})
}

func (w workspace) kill(pid int) {
	process, err := proc.Identify(pid)
	w.must(err)
	sandbox.Kill(w.t, process)
}

func TestRunOutlivesTheEditorWhichSeesItsDaemonDie(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "sleep 600")
	editor, sidecar := w.openEditor()
	startRun(editor)
	w.must(errors.Join(editor.Conn.Close(), sidecar.Wait()))

	editor, _ = w.openEditor()
	rpctest.Call(editor, protocol.MethodSubscribe, protocol.SubscribeParams{})
	view := editor.AwaitView(func(view protocol.RunView) bool { return view.Speaking != nil })
	var supervisor protocol.Process
	data, err := os.ReadFile(filepath.Join(view.Dir, "supervisor.json"))
	w.must(errors.Join(err, json.Unmarshal(data, &supervisor)))
	w.kill(supervisor.PID)
	w.kill(view.PID)
	if view = editor.AwaitView(func(view protocol.RunView) bool { return !view.Alive }); !strings.Contains(view.Reason, "without warning") {
		t.Errorf("got %+v", view)
	}
}

func TestEditorStartsTheDemoWhichEndsWithIt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "true")
	editor, sidecar := w.openEditor()
	demo := rpctest.Call(editor, protocol.MethodDemo, protocol.Empty{})
	rpctest.Call(editor, protocol.MethodSubscribe, protocol.SubscribeParams{Subscription: protocol.Subscription{Target: demo}})
	view := editor.AwaitView(func(view protocol.RunView) bool { return view.Speaking != nil })
	_, goalErr := rpctest.Try(editor, protocol.MethodPrepare, protocol.PrepareParams{Target: demo, Goal: "My own."})
	_, archiveErr := rpctest.Try(editor, protocol.MethodNewRun, demo)
	for _, err := range []error{goalErr, archiveErr} {
		if !view.Demo || err == nil || !strings.Contains(err.Error(), "this is the demo") {
			t.Errorf("got %v, want the demo to take no other run", err)
		}
	}
	w.must(errors.Join(editor.Conn.Close(), sidecar.Wait()))
	if _, err := os.Stat(demo.Root); err == nil || proc.Alive(protocol.Process{PID: view.PID}) {
		t.Errorf("%s or its daemon is still there", demo.Root)
	}
}

func TestAgentGetsNoTokenEvenWithItsVariablesCleared(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, `unset AUTODEV_PARTICIPANT AUTODEV_RUN_DIR; autodev serve --daemon 2>&1; sleep 600`)
	editor, _ := w.openEditor()
	rpctest.Call(editor, protocol.MethodSubscribe, protocol.SubscribeParams{})
	startRun(editor)
	rpctest.Await(editor, protocol.NotifyUpdate, func(update protocol.Update) bool {
		i := slices.IndexFunc(update.Events, func(event protocol.Event) bool { return event.Type == protocol.EventMessage })
		if i >= 0 && !strings.Contains(update.Events[i].Text, "only the user may do this") {
			t.Errorf("the agent was told %q", update.Events[i].Text)
		}
		return i >= 0
	})
}

// statusOf is zero if nothing answers.
func statusOf(url string) int {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestDetachedServerKeepsItsAddressAcrossACrashAndStoresNoToken(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "true")
	serve := func() (served protocol.ServeResult) {
		out, err := w.command("autodev", "serve", "--daemon", "--json").Output()
		w.must(errors.Join(err, json.Unmarshal(out, &served)))
		return served
	}
	first, second := serve(), serve()
	address, token, _ := strings.Cut(first.URL, "token=")
	if first.PID != second.PID || statusOf(first.URL) != http.StatusOK || statusOf(second.URL) != http.StatusOK || statusOf(address) != http.StatusUnauthorized {
		t.Fatalf("got %+v and %+v", first, second)
	}
	files, _ := filepath.Glob(filepath.Join(w.box.Home, ".autodev", "*", "*"))
	for _, file := range files {
		if data, _ := os.ReadFile(file); strings.Contains(string(data), token) {
			t.Errorf("%s holds the token", file)
		}
	}
	w.kill(first.PID)
	if w.must(w.command("autodev").Run()); statusOf(first.URL) != http.StatusOK {
		t.Error("bare autodev did not bring the page back")
	}
	if w.must(errors.Join(w.command("autodev", "serve", "--stop").Run(), w.command("autodev").Run())); statusOf(first.URL) != 0 {
		t.Error("the page is served after --stop")
	}
}

func TestForegroundServerEndsOnInterrupt(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t, "true")
	cmd := w.command("autodev", "serve")
	out, err := cmd.StdoutPipe()
	w.must(errors.Join(err, cmd.Start()))
	line, err := bufio.NewReader(out).ReadString('\n')
	if w.must(err); statusOf(strings.TrimSpace(strings.TrimPrefix(line, "Open "))) != http.StatusOK {
		t.Errorf("%q leads to no page", line)
	}
	w.must(errors.Join(cmd.Process.Signal(os.Interrupt), cmd.Wait()))
}
