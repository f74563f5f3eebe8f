package machines

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/settings"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// secretPrefix begins every login and token that the machines have.
const secretPrefix = "dummy-secret-"

// machine is a network namespace with a home and a clone of its own.
type machine struct {
	port
	*scene
	t           testing.TB
	box         *sandbox.Box
	name, clone string
	settings    protocol.Settings

	worker *exec.Cmd
	news   chan protocol.WorkerNews
	// checkout is the project that the run has on this machine: the clone, or a worker's own.
	checkout string
	// added is set if the run was added to this machine's queue.
	added *runs.Run
}

// newMachine has the accounts with these names, each with a login in its profile folder.
func (s *scene) newMachine(name string, leaseSec int, accounts ...string) *machine {
	m := &machine{port: s.network.plugIn(), scene: s, t: s.t, box: sandbox.New(s.t), name: name}
	m.clone = filepath.Join(m.box.Home, "shop")
	m.checkout = m.clone
	m.box.Link("autodev", sandbox.Binary())
	m.box.Setenv("SCENE", s.dir)
	m.box.Setenv("MACHINE", name)
	m.box.Setenv("SCRIPTED_API_KEY", secretPrefix+"key-of-"+name)
	m.settings = protocol.Settings{Machine: name, Board: s.etcd.Settings, Accounts: []protocol.Account{}}
	m.settings.Board.LeaseSec = leaseSec
	for _, account := range accounts {
		profile := filepath.Join(m.box.Home, "profiles", account)
		write(s.t, filepath.Join(profile, "credentials.json"), secretPrefix+"login-of-"+account)
		m.settings.Accounts = append(m.settings.Accounts, protocol.Account{Name: account, Provider: protocol.Command, Dir: profile})
	}
	m.saveSettings()
	must(s.t, os.Mkdir(m.clone, 0o700))
	m.git("clone", "--quiet", s.remote.url, ".")
	s.t.Cleanup(func() {
		m.kill()
		if s.t.Failed() {
			m.tellAll()
		}
	})
	return m
}

func (m *machine) home() string { return filepath.Join(m.box.Home, project.Folder) }

func (m *machine) saveSettings() {
	data, err := json.Marshal(m.settings)
	must(m.t, err)
	write(m.t, settings.Path(m.home()), string(data))
}

func (m *machine) command(program string, args ...string) *exec.Cmd {
	argv := slices.Concat(m.enter, []string{filepath.Join(m.box.Bin, program)}, args)
	cmd := exec.CommandContext(m.ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = m.clone, m.box.Env
	return cmd
}

func (m *machine) run(program string, args ...string) string {
	m.t.Helper()
	output, err := m.command(program, args...).CombinedOutput()
	if err != nil {
		m.t.Fatalf("%s %q on %s: %v\n%s", program, args, m.name, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (m *machine) git(args ...string) string {
	m.t.Helper()
	return m.run("git", args...)
}

func (m *machine) autodev(args ...string) string {
	m.t.Helper()
	return m.run("autodev", args...)
}

// startWorker returns once it is waiting for swarms.
func (m *machine) startWorker() {
	m.worker, m.news = m.command("autodev", "worker", "--json"), make(chan protocol.WorkerNews, 100)
	output, err := m.worker.StdoutPipe()
	must(m.t, err)
	m.worker.Stderr = os.Stderr
	must(m.t, m.worker.Start())
	go func(news chan<- protocol.WorkerNews) {
		defer close(news)
		for lines := bufio.NewScanner(output); lines.Scan(); {
			var item protocol.WorkerNews
			_ = json.Unmarshal(lines.Bytes(), &item) // hear refuses what is left empty
			news <- item
		}
	}(m.news)
	m.hear(protocol.WorkerReady)
}

// hear expects the worker's next news to be of this kind.
func (m *machine) hear(kind protocol.WorkerNewsKind) protocol.WorkerNews {
	m.t.Helper()
	news := <-m.news
	if news.Kind != kind {
		m.t.Fatalf("the worker on %s says %+v, not %s", m.name, news, kind)
	}
	return news
}

// serve has the machine join the swarm as a worker.
func (m *machine) serve() {
	m.t.Helper()
	m.autodev("worker", "allow", "--yes")
	m.startWorker()
	m.checkout = m.hear(protocol.WorkerJoined).Dir
	m.awaitHost(m.name)
}

func (m *machine) project() runs.Run {
	if m.added != nil {
		return *m.added
	}
	p, err := project.Find(m.checkout, m.home())
	must(m.t, err)
	return runs.Current(p)
}

// awaitStatus returns the machine's own state of the run, once it has one of these statuses.
func (m *machine) awaitStatus(status protocol.Status) *rules.State {
	m.t.Helper()
	var state *rules.State
	changed, err := journal.Watch(m.ctx, m.project().Dir)
	must(m.t, err)
	m.until(changed, fmt.Sprintf("the status %s on %s", status, m.name), func() bool {
		state, err = ledger.Read(m.project())
		must(m.t, err)
		if state.Status == protocol.Errored && status != protocol.Errored {
			m.t.Fatalf("the run failed on %s: %s", m.name, state.Reason)
		}
		return state.Status == status
	})
	return state
}

// awaitFiles asks reached again whenever the machine's own folder of the run changes.
func (m *machine) awaitFiles(what string, reached func() bool) {
	m.t.Helper()
	changed, err := journal.Watch(m.ctx, m.project().Dir)
	must(m.t, err)
	m.until(changed, what+" on "+m.name, reached)
}

// awaitText returns once a file in that folder has the text.
func (m *machine) awaitText(path, text string) {
	m.t.Helper()
	m.awaitFiles(strconv.Quote(text), func() bool {
		data, _ := os.ReadFile(path)
		return strings.Contains(string(data), text)
	})
}

func (m *machine) signal(signal syscall.Signal) (reached int) {
	found := m.box.Processes()
	for _, process := range found {
		if err := syscall.Kill(process.Process.PID, signal); !errors.Is(err, syscall.ESRCH) {
			must(m.t, err)
		}
	}
	return len(found)
}

// freeze looks twice, for what was being started the first time.
func (m *machine) freeze() {
	m.signal(syscall.SIGSTOP)
	m.signal(syscall.SIGSTOP)
}

func (m *machine) thaw() { m.signal(syscall.SIGCONT) }

// kill is a power cut: nothing sees anything else end.
func (m *machine) kill() {
	for deadline := time.Now().Add(hang.Wait); m.signal(syscall.SIGSTOP) > 0; {
		if time.Now().After(deadline) {
			m.t.Fatalf("the processes on %s will not die", m.name)
		}
		sandbox.KillFound(m.t, m.box.Processes())
	}
	if m.worker != nil {
		_ = m.worker.Wait()
	}
}

func (m *machine) tellAll() {
	p := m.project()
	lanes, _ := filepath.Glob(filepath.Join(p.LanesDir(), "*", "events.jsonl"))
	for _, path := range append(lanes, p.FeedPath(), p.DaemonLogPath()) {
		text, _ := os.ReadFile(path)
		m.t.Logf("%s on %s:\n%s", strings.TrimPrefix(path, p.Dir), m.name, text[max(0, len(text)-2500):])
	}
}
