package machines

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/board/etcdtest"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/plan"
)

// The leases, in seconds, of a machine that is to be lost, and of one that must last however loaded the tests' is.
const (
	brief   = 5
	lasting = 120
)

// scene is one test's network, servers and script.
type scene struct {
	t       testing.TB
	ctx     context.Context
	dir     string
	network *network
	etcd    *etcdtest.Server
	remote  *remote
	// queued has the run added to the queue.
	queued bool

	// The test reads the swarm's log for itself.
	place   place.Place
	changed <-chan struct{}
	acts    []protocol.Act
	swarm   plan.State
}

func newScene(t testing.TB) *scene {
	ctx, cancel := context.WithTimeout(context.Background(), hang.Test)
	t.Cleanup(cancel)
	s := &scene{t: t, ctx: ctx, dir: t.TempDir(), network: newNetwork(t)}
	s.etcd = etcdtest.Start(t, etcdtest.Options{Address: s.network.hub() + ":2379", TLS: true})
	s.remote = newRemote(t, s.network.hub())
	for _, folder := range []string{"at", "holds"} {
		must(t, os.Mkdir(filepath.Join(s.dir, folder), 0o700))
	}
	return s
}

func write(t testing.TB, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(text), 0o600))
}

// found gives the remote its first commit, and this machine a team that will plan these tasks.
func (m *machine) found(config map[string]any, tasks ...string) {
	write(m.t, filepath.Join(m.clone, "README.md"), "A shop.\n")
	m.git("add", ".")
	m.git("commit", "--quiet", "-m", "Begin")
	m.git("push", "--quiet", "origin", "HEAD:main")

	script, err := filepath.Abs("testdata/agent.sh")
	must(m.t, err)
	var planned protocol.Plan
	for _, task := range tasks {
		planned.Tasks = append(planned.Tasks, protocol.Task{ID: task, Brief: "Write " + task + ".txt."})
	}
	for path, content := range map[string]any{filepath.Join(m.dir, "plan.json"): planned, filepath.Join(m.clone, ".autodev/config.json"): config} {
		data, err := json.Marshal(content)
		must(m.t, err)
		write(m.t, path, string(data))
	}
	write(m.t, filepath.Join(m.dir, "tasks"), strings.Join(tasks, "\n"))
	write(m.t, filepath.Join(m.clone, ".autodev/goal.md"), "Write the files.\n")
	for name, setting := range map[string]string{"planner": "lead: true", "builder": "writes: true"} {
		text := fmt.Sprintf("---\nprovider: command\naccount: %s\ncommand: [sh, %q]\n%s\n---\nFollow the script.\n", m.settings.Accounts[0].Name, script, setting)
		write(m.t, filepath.Join(m.clone, ".autodev/participants", name+".md"), text)
	}
}

// begin starts the run on this machine, and has the test follow its log.
func (m *machine) begin() {
	if m.queued {
		m.autodev("add", "--yes", "Write the files.")
		m.added = &runs.Added(m.project().Project)[0]
		m.awaitAgent("plan." + m.name)
	} else {
		m.autodev("start", "--yes")
	}
	state, err := ledger.Read(m.project())
	must(m.t, err)
	m.place, err = place.Open(m.ctx, m.project(), state.Begin.Run)
	must(m.t, err)
	m.t.Cleanup(func() {
		_ = m.place.Board.Close()
		if m.t.Failed() {
			m.tellTimeline()
		}
	})
	m.changed, err = m.place.Acts().Watch(m.ctx)
	must(m.t, err)
}

func (s *scene) tellTimeline() {
	for _, mark := range s.swarm.Timeline {
		s.t.Logf("%s %s %s", mark.TS.Format(time.TimeOnly), mark.Task, mark.Text)
	}
}

// threeMachines begins a swarm on a, whose one account is the lead's, so that the
// tasks all begin on b. The machine c is not yet a worker.
func threeMachines(t *testing.T, leases [3]int, before func(*scene), tasks ...string) (s *scene, a, b, c *machine) {
	t.Parallel()
	s = newScene(t)
	a = s.newMachine("a", leases[0], "a1")
	a.found(map[string]any{"pool": []string{"b1", "b2", "b3", "c1", "c2", "c3"}}, tasks...)
	b, c = s.newMachine("b", leases[1], "b1", "b2", "b3"), s.newMachine("c", leases[2], "c1", "c2", "c3")
	before(s)
	release := s.hold("plan.a")
	a.begin()
	b.serve()
	release()
	return s, a, b, c
}

// hold keeps the scripted agent that reaches a point, such as "review.a", waiting there.
func (s *scene) hold(point string) (release func()) {
	path := filepath.Join(s.dir, "holds", point)
	must(s.t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDWR, 0)
	must(s.t, err)
	release = sync.OnceFunc(func() {
		_ = os.Remove(path)
		_ = pipe.Close()
	})
	s.t.Cleanup(release)
	return release
}

func (s *scene) until(changed <-chan struct{}, what string, holds func() bool) {
	s.t.Helper()
	for !holds() {
		s.await(changed, what)
	}
}

func (s *scene) await(event <-chan struct{}, what string) {
	s.t.Helper()
	select {
	case <-event:
	case <-s.ctx.Done():
		s.t.Fatalf("still waiting for %s", what)
	}
}

// awaitAgent returns once a scripted agent has reached a point.
func (s *scene) awaitAgent(point string) {
	s.t.Helper()
	changed, err := journal.Watch(s.ctx, filepath.Join(s.dir, "at"))
	must(s.t, err)
	s.until(changed, "an agent at "+point, func() bool {
		_, err := os.Stat(filepath.Join(s.dir, "at", point))
		return err == nil
	})
}

func (s *scene) awaitSwarm(what string, holds func() bool) {
	s.t.Helper()
	s.until(s.changed, what, func() bool {
		must(s.t, s.place.Acts().After(s.ctx, s.swarm.Seq, func(_ int64, act protocol.Act) error {
			s.acts = append(s.acts, act)
			s.swarm.Apply(act)
			return nil
		}))
		return holds()
	})
}

func (s *scene) awaitHost(name string) {
	s.t.Helper()
	s.awaitSwarm(name+" to join", func() bool {
		return slices.ContainsFunc(s.swarm.Hosts, func(host *plan.Host) bool { return host.Name == name })
	})
}

// awaitEnd returns once the run has completed on whichever machine leads.
func (s *scene) awaitEnd() {
	s.t.Helper()
	s.awaitSwarm("the lead's release", func() bool { return s.swarm.Epoch() > 0 && s.swarm.Lead == nil })
	s.awaitListing("the end to be listed", func(l place.Listing) bool { return l.Stop.Status == protocol.Completed })
}

func (s *scene) awaitListing(what string, holds func(place.Listing) bool) {
	s.t.Helper()
	changed, err := place.WatchListings(s.ctx, s.place.Board)
	must(s.t, err)
	s.until(changed, what, func() bool {
		listing, err := s.place.Listing(s.ctx)
		must(s.t, err)
		return holds(listing)
	})
}

// target is the run's branch at the remote.
func (s *scene) target() string {
	return s.remote.git("rev-parse", "refs/autodev/"+s.place.Run+"/target")
}

// checkOutcome compares what the machine's branch has with what the tasks should have written.
func (m *machine) checkOutcome(files map[string]string) {
	m.t.Helper()
	m.awaitStatus(protocol.Completed)
	m.awaitEnd()
	for task, want := range files {
		equal(m.t, task+".txt", m.git("show", "main:"+task+".txt"), want)
	}
	equal(m.t, "the branch's commit", m.git("rev-parse", "main"), m.target())
	equal(m.t, "the remote's own branch", m.remote.git("log", "--format=%s", "main"), "Begin")
	m.checkSecrets("Write the files.")
}

// checkSecrets searches all that has left the machines. Both places hold known, which shows that the search sees their text.
func (s *scene) checkSecrets(known string) {
	s.t.Helper()
	for where, all := range map[string]string{
		"etcd":       string(s.etcd.Control("get", "", "--prefix")),
		"the remote": s.remote.git("cat-file", "--batch-all-objects", "--batch"),
	} {
		contains(s.t, where, all, known)
		if at := strings.Index(all, secretPrefix); at >= 0 {
			s.t.Errorf("%s holds a secret: %q", where, all[max(0, at-200):min(len(all), at+60)])
		}
	}
}

func turnsEndingOn(host string) string {
	return fmt.Sprintf("first turn on b\nsecond turn began on %s\nsecond turn ended on %[1]s", host)
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func contains(t testing.TB, what, text, want string) {
	t.Helper()
	if !strings.Contains(text, want) {
		t.Errorf("%s lacks %q:\n%.3000s", what, want, text)
	}
}
