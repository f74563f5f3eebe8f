package rpc

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/uri"
	"go.uber.org/goleak"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rpc/rpctest"
	"autodev/sidecar/internal/runs"
)

func TestMain(m *testing.M) {
	// The feed's rotation never ends its goroutine.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun"))
}

// scriptedProvider is ready, unless its probes are made to hang until they are cancelled.
type scriptedProvider struct {
	agent.Provider
	hanging chan struct{}
}

func (p scriptedProvider) Probe(ctx context.Context, _, _ []string) agent.Health {
	if p.hanging != nil {
		p.hanging <- struct{}{}
		<-ctx.Done()
	}
	return agent.Health{Path: "scripted", LoggedIn: true}
}

// fixture is a client and a server on an empty project, with no binary to launch.
type fixture struct {
	*rpctest.Client
	t        *testing.T
	run      runs.Run
	provider *scriptedProvider
	input    io.WriteCloser
	// served waits for the server to return.
	served func() error
}

func connect(t *testing.T) *fixture {
	t.Helper()
	t.Setenv(protocol.EnvParticipant, "")
	t.Setenv(protocol.EnvSandbox, "off")
	home := filepath.Join(t.TempDir(), "home")
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	// A search from this empty folder would go on to any project that the machine has above it.
	p := runs.Current(project.Project{Root: root, Dir: filepath.Join(home, "run")})
	f := &fixture{t: t, run: p, provider: &scriptedProvider{}}
	server := Server{Dir: p.Project.Root, Version: "test", Open: func(dir string) (*control.Run, error) {
		found, err := p.Project, error(nil)
		if dir != root {
			found, err = project.Find(dir, home)
		}
		return &control.Run{Run: runs.Current(found), Binary: filepath.Join(home, "absent"), Provider: func(protocol.Provider) agent.Provider { return *f.provider }}, err
	}}
	// The system's pipes have buffers. With none, each side can wait in a write for the other to read.
	in, toServer, inErr := os.Pipe()
	fromServer, out, outErr := os.Pipe()
	if err := errors.Join(inErr, outErr); err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = server.Serve(context.Background(), Stdio(in, out))
		_ = out.Close()
	}()
	f.input, f.served = toServer, func() error { <-done; return err }
	t.Cleanup(func() { <-done; _ = in.Close() })
	f.Client = rpctest.Connect(t, fromServer, toServer)
	return f
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	f := connect(t)
	f.Initialize(string(uri.File(f.run.Project.Root)))
	return f
}

// write saves a file of .autodev/ as careful editors do, by renaming another over it.
func (f *fixture) write(name, text string) {
	f.t.Helper()
	path, temp := filepath.Join(f.run.Project.Root, project.Folder, name), filepath.Join(f.t.TempDir(), "saved")
	f.Must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(temp, []byte(text), 0o600), os.Rename(temp, path)))
}

func (f *fixture) writeTeam() {
	f.write("goal.md", "Fix the tests.\n")
	f.write("config.json", `{"checkpoints": false}`)
	f.write("participants/builder.md", "---\nprovider: claude\n---\nBuild.\n")
}

func (f *fixture) confirm() {
	f.t.Helper()
	proposal := rpctest.Call(f.Client, protocol.MethodProposal, protocol.Target{})
	rpctest.Call(f.Client, protocol.MethodConfirm, protocol.ConfirmParams{Digest: proposal.Digest})
}

func (f *fixture) store(records ...any) { ledgertest.Store(f.t, f.run, records...) }

// appendPosts writes the posts from first to last unsynced, and each in two pieces.
func (f *fixture) appendPosts(first, last int64, text string) {
	f.t.Helper()
	f.Must(f.run.MakeDir())
	file, err := os.OpenFile(f.run.ThreadPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	f.Must(err)
	defer file.Close()
	for seq := first; seq <= last; seq++ {
		line, _ := json.Marshal(protocol.Post{Seq: seq, From: protocol.System, Kind: protocol.Say, Text: text})
		_, headErr := file.Write(line[:10])
		_, tailErr := file.Write(append(line[10:], '\n'))
		f.Must(errors.Join(headErr, tailErr))
	}
}

func begin(run string) protocol.Entry { return protocol.Entry{Begin: &protocol.Begin{Run: run}} }

func say(text string) protocol.Post {
	return protocol.Post{From: protocol.System, Kind: protocol.Say, Text: text}
}

// refusal is the error that a request must have drawn.
func refusal(t *testing.T, err error) (*jsonrpc2.Error, protocol.ErrorData) {
	t.Helper()
	failed, ok := errors.AsType[*jsonrpc2.Error](err)
	if !ok {
		t.Fatalf("got %v, want a JSON-RPC error", err)
	}
	var data protocol.ErrorData
	_ = json.Unmarshal(failed.Data, &data) // the protocol's own errors have none
	return failed, data
}
