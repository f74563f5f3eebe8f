//go:build unix

package control_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/etcdtest"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/repo/repotest"
	"autodev/sidecar/internal/rpc"
	"autodev/sidecar/internal/rpc/rpctest"
	"autodev/sidecar/internal/runs"
)

// sharedFixture is a project whose swarms are on an etcd and at a remote.
type sharedFixture struct {
	*fixture
	etcd           *etcdtest.Server
	board          board.Board
	remote, worker repotest.Folder
}

func newShared(t *testing.T) *sharedFixture {
	etcd := etcdtest.Start(t, etcdtest.Options{})
	f := &sharedFixture{fixture: newFixture(t), etcd: etcd, remote: repotest.Folder{TB: t, Dir: t.TempDir()}, worker: repotest.New(t, "sha1", "")}
	f.remote.Sh(`git init -q --bare`)
	f.git(`init -q; git remote add origin ` + f.remote.Dir)
	var err error
	f.board, err = board.Dial(t.Context(), etcd.Settings)
	f.must(err)
	t.Cleanup(func() { _ = f.board.Close() })
	f.useEtcd(etcd.Settings)
	return f
}

func (f *sharedFixture) git(args string) string {
	return repotest.Folder{TB: f.t, Dir: f.Project.Root}.Sh("git " + args)
}

func (f *sharedFixture) useEtcd(at protocol.BoardSettings) {
	machine, _ := json.Marshal(map[string]any{"board": at})
	f.must(os.WriteFile(settings.Path(f.Project.Home()), machine, 0o600))
}

// share gives a run two acts in etcd, and a task's unmerged work at the remote. It returns that commit.
func (f *sharedFixture) share(run runs.Run, id string) string {
	at := place.Place{Board: f.board, Run: id}
	_, listErr := at.Relist(f.t.Context(), func(l *place.Listing) { l.Run = id })
	_, firstErr := at.Acts().Append(f.t.Context(), 1, protocol.Act{Seq: 1, Team: &protocol.Team{Config: protocol.DefaultConfig()}})
	_, secondErr := at.Acts().Append(f.t.Context(), 2, protocol.Act{Seq: 2, Plan: &protocol.Plan{Tasks: []protocol.Task{{ID: "one"}}}})
	f.must(errors.Join(listErr, firstErr, secondErr, run.Share(id, runs.Sharing{})))
	return f.worker.Sh(fmt.Sprintf(`commit %s; git push -q %s HEAD:refs/autodev/%[1]s/shared/one/1 HEAD:refs/autodev/%[1]s/stack; git rev-parse HEAD`, id, f.remote.Dir))
}

func TestWhateverWithdrawsARunNamesTheBranchesThatItKeeps(t *testing.T) {
	for name, withdraw := range map[string]func(*sharedFixture) []protocol.Section{
		"confirm": func(f *sharedFixture) []protocol.Section { return view.Archived(f.confirm()) },
		"run": func(f *sharedFixture) []protocol.Section {
			plan, err := setup.Prepare(t.Context(), f.Run, setup.Request{})
			f.must(err)
			result, _ := setup.Pursue(t.Context(), f.Run, setup.Request{}, plan.Digest, func(*protocol.ArchiveResult) error { return errors.New("no start") })
			view.Present(nil, &result, time.Now())
			return result.Outcome
		},
		"doctor": func(f *sharedFixture) []protocol.Section {
			f.must(f.Archive("first"))
			diagnosis, err := setup.Doctor(t.Context(), f.Run)
			f.must(err)
			return view.Withdrawn(diagnosis.Withdrawals)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newShared(t)
			f.confirm()
			f.store(protocol.Entry{Begin: &protocol.Begin{Run: "first"}}, protocol.Entry{Status: &protocol.StatusChange{Status: protocol.Completed}})
			f.share(f.Run.Run, "first")
			f.write("goal.md", "Another.\n")
			if said := fmt.Sprint(withdraw(f)); !strings.Contains(said, "autodev/kept/first/one/1") {
				t.Errorf("it says %s", said)
			}
		})
	}
}

func TestAnEditorIsToldOfTheBranchesThatAreKept(t *testing.T) {
	pressStart := func(f *sharedFixture, client *rpctest.Client) string {
		plan := rpctest.Call(client, protocol.MethodPrepare, protocol.PrepareParams{})
		client.Answers <- map[string]string{"title": plan.Screen.Accept.Label}
		f.must(client.Request("workspace/executeCommand", map[string]any{"command": "autodev.lens.start", "arguments": []protocol.Target{{}}}, nil))
		return rpctest.Next(client, protocol.Notification[map[string]any]("window/showMessage"))["message"].(string)
	}
	for name, c := range map[string]struct {
		ask      func(*sharedFixture, *rpctest.Client) string
		greeting string
		want     string
	}{
		"the Start lens":              {pressStart, `{"pid": 4194305}`, "The run has started."},
		"the Start lens, if it fails": {pressStart, `{"error": "no start"}`, "no start"},
		"a start that fails": {func(_ *sharedFixture, client *rpctest.Client) string {
			plan := rpctest.Call(client, protocol.MethodPrepare, protocol.PrepareParams{})
			_, err := rpctest.Try(client, protocol.MethodRun, protocol.RunParams{Digest: plan.Digest})
			return fmt.Sprint(err)
		}, `{"error": "no start"}`, "no start"},
		"a drop": {func(f *sharedFixture, client *rpctest.Client) string {
			added := runs.AddedAs(f.Project, "20260101-000000-added")
			f.must(errors.Join(added.MakeDir(), f.Archive("first")))
			return fmt.Sprint(rpctest.Call(client, protocol.MethodDrop, protocol.Target{Run: added.Name()}).Outcome)
		}, "", "Dropped."},
	} {
		t.Run(name, func(t *testing.T) {
			f := newShared(t)
			f.confirm()
			f.store(protocol.Entry{Begin: &protocol.Begin{Run: "first"}}, protocol.Entry{Status: &protocol.StatusChange{Status: protocol.Completed}})
			f.share(f.Run.Run, "first")
			f.write("goal.md", "Another.\n")
			f.must(os.WriteFile(f.Binary, []byte("#!/bin/sh\necho '"+c.greeting+"'\n"), 0o700))
			if said := c.ask(f, f.connect()); !strings.Contains(said, c.want) || !strings.Contains(said, "autodev/kept/first/one/1") {
				t.Errorf("it says %s", said)
			}
		})
	}
}

// connect is an editor that has the project open.
func (f *sharedFixture) connect() *rpctest.Client {
	in, toServer, inErr := os.Pipe()
	fromServer, out, outErr := os.Pipe()
	f.must(errors.Join(inErr, outErr))
	server := rpc.Server{Dir: f.Project.Root, Open: func(string) (*control.Run, error) { return f.At(f.Run.Run), nil }}
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = server.Serve(context.Background(), rpc.Stdio(in, out)) // It ends when the client hangs up.
		_, _ = in.Close(), out.Close()
	})
	f.t.Cleanup(serving.Wait)
	client := rpctest.Connect(f.t, fromServer, toServer)
	client.Initialize("file://" + f.Project.Root)
	return client
}

func TestAnActWaitsWhileItsRunIsArchivedOrWithdrawn(t *testing.T) {
	f := newFixture(t)
	_, unlock, err := f.Lock(t.Context())
	f.must(err)
	defer unlock()
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if err := f.Act(ctx, protocol.Act{Release: true}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestAWithdrawalThatIsKilledAtAnyPointIsFinishedByTheNext(t *testing.T) {
	if dir := os.Getenv("WITHDRAW_DIR"); dir != "" { // This is the process that is killed.
		run := control.Run{Run: runs.Current(project.Project{Root: os.Getenv("WITHDRAW_ROOT"), Dir: dir})}
		t.Setenv("WITHDRAW_PID", fmt.Sprint(os.Getpid()))
		run.WithdrawEnded(t.Context())
		return
	}
	f := newShared(t)
	withdrawTwice := func(id string, start func(*exec.Cmd)) (wasKilled bool) {
		archived := runs.ArchivedAs(f.Project, id)
		work := f.share(archived, id)
		first := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		first.Env = append(os.Environ(), "WITHDRAW_DIR="+f.Dir, "WITHDRAW_ROOT="+f.Project.Root)
		start(first)
		_ = first.Wait() // It fails if it is killed.
		f.useEtcd(f.etcd.Settings)
		f.remote.Sh(`rm -f hooks/*-receive`)
		second := f.WithdrawEnded(t.Context())

		keys, keysErr := f.board.List(t.Context(), id)
		listings, listingsErr := place.Listings(t.Context(), f.board)
		acts := 0
		f.must(errors.Join(keysErr, listingsErr, f.At(archived).EachAct(t.Context(), id, func(protocol.Act) { acts++ })))
		sharing, _ := archived.Sharing(id)
		f.remote.Equal(fmt.Sprintf("what is left of %s after %+v", id, second),
			[]any{len(keys) + len(listings), f.remote.Sh(`git for-each-ref`), acts, f.git(`for-each-ref --format='%(objectname)' refs/heads/autodev/kept/` + id), sharing},
			[]any{0, "", 2, work, runs.Sharing{Work: map[string]string{"shared/one/1": work}, Withdrawn: true}})
		return first.ProcessState.Sys().(syscall.WaitStatus).Signaled()
	}

	// Before and after the remote deletes the refs.
	for _, hook := range []string{"pre-receive", "post-receive"} {
		if !withdrawTwice(hook, func(cmd *exec.Cmd) {
			f.must(os.WriteFile(filepath.Join(f.remote.Dir, "hooks", hook), []byte("#!/bin/sh\nkill -9 $WITHDRAW_PID\nexit 1\n"), 0o700))
			f.must(cmd.Start())
		}) {
			t.Errorf("%s killed nothing", hook)
		}
	}
	// At each of etcd's answers in turn, until it needs no more.
	answers := 1
	for withdrawTwice(fmt.Sprint("etcd", answers), func(cmd *exec.Cmd) { f.startToKillAt(answers, cmd) }) {
		answers++
	}
	if answers < 5 {
		t.Errorf("it was killed only %d times", answers-1)
	}
}

// startToKillAt has a process reach etcd through a relay, which kills it in place of passing on the nth answer.
func (f *sharedFixture) startToKillAt(n int, cmd *exec.Cmd) {
	relay, err := net.Listen("tcp", "127.0.0.1:0")
	f.must(err)
	f.t.Cleanup(func() { _ = relay.Close() })
	f.useEtcd(protocol.BoardSettings{Endpoints: []string{"http://" + relay.Addr().String()}})
	etcd, err := net.Dial("tcp", strings.TrimPrefix(f.etcd.Settings.Endpoints[0], "http://"))
	f.must(errors.Join(err, cmd.Start()))
	go func() {
		defer etcd.Close()
		client, err := relay.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		go func() {
			_, _ = io.Copy(etcd, client)
			_ = etcd.Close()
		}()
		for frame := make([]byte, 9); ; { // An HTTP/2 frame begins with its length and its type. Each answer is one of data.
			if _, err := io.ReadFull(etcd, frame); err != nil {
				return
			}
			if isData := frame[3] == 0; isData {
				if n--; n == 0 {
					_ = cmd.Process.Kill()
					return
				}
			}
			_, _ = client.Write(frame)
			_, _ = io.CopyN(client, etcd, int64(frame[0])<<16|int64(frame[1])<<8|int64(frame[2]))
		}
	}()
}

func TestAnActSentAfterAKilledWithdrawalComesAfterAWorkersLateOne(t *testing.T) {
	f := newShared(t)
	dropped := runs.AddedAs(f.Project, "dropped")
	f.share(dropped, "dropped")
	ledgertest.Store(t, dropped, protocol.Entry{Begin: &protocol.Begin{Run: "dropped"}})
	f.must(dropped.SetStanding(runs.Standing{Dropped: true}))
	// The withdrawal copied the log, a worker added to it, and the withdrawal was killed.
	shared := place.Place{Board: f.board, Run: "dropped"}.Acts()
	f.must(shared.After(t.Context(), 0, func(n int64, act protocol.Act) error {
		_, err := place.Own(dropped, "dropped").Acts().Append(t.Context(), n, act)
		return err
	}))
	_, err := shared.Append(t.Context(), 3, protocol.Act{Seq: 3, Key: "worker", From: protocol.User, Resume: true})
	f.must(errors.Join(err, f.At(dropped).Act(t.Context(), protocol.Act{Key: "local", Resume: true})))
	f.WithdrawEnded(t.Context())

	var keys []string
	f.must(f.At(dropped).EachAct(t.Context(), "dropped", func(act protocol.Act) { keys = append(keys, act.Key) }))
	f.remote.Equal("the keys of its acts", keys, []string{"", "", "worker", "local"})
}
