package control_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/config"
	"autodev/sidecar/internal/runs"
)

// scriptedProvider answers probes with health, and records the programs probed.
type scriptedProvider struct {
	agent.Provider
	health agent.Health

	mu     *sync.Mutex
	probed *[]string
}

func (s scriptedProvider) Probe(_ context.Context, program, _ []string) agent.Health {
	s.mu.Lock()
	defer s.mu.Unlock()
	*s.probed = append(*s.probed, program...)
	return s.health
}

type fixture struct {
	*control.Run
	t      *testing.T
	health map[protocol.Provider]agent.Health
	probed []string
}

// newFixture is a project that is set up and not confirmed. It has no binary to launch.
func newFixture(t *testing.T) *fixture {
	t.Helper()
	t.Setenv(protocol.EnvParticipant, "")
	t.Setenv(protocol.EnvSandbox, "off")
	f := &fixture{t: t, health: map[protocol.Provider]agent.Health{}}
	var mu sync.Mutex
	f.Run = &control.Run{
		Run:    runs.Current(project.Project{Root: t.TempDir(), Dir: filepath.Join(t.TempDir(), "run")}),
		Binary: filepath.Join(t.TempDir(), "absent"),
		Provider: func(p protocol.Provider) agent.Provider {
			return scriptedProvider{health: f.health[p], mu: &mu, probed: &f.probed}
		},
	}
	f.write("goal.md", "Fix the tests.\n")
	f.write("config.json", `{"checkpoints": false}`)
	f.write("participants/builder.md", "---\nprovider: claude\n---\nBuild.\n")
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) write(name, text string) {
	f.t.Helper()
	path := filepath.Join(f.Project.Root, project.Folder, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(text), 0o600))
}

func (f *fixture) confirm() protocol.ArchiveResult {
	f.t.Helper()
	proposal, err := setup.Propose(f.t.Context(), f.Run)
	f.must(err)
	archived, err := setup.Confirm(f.t.Context(), f.Run, proposal.Digest, nil)
	f.must(err)
	return archived
}

func (f *fixture) store(records ...any) { ledgertest.Store(f.t, f.Run.Run, records...) }

func (f *fixture) status() protocol.RunView {
	f.t.Helper()
	view, err := f.Status()
	f.must(err)
	return view
}

func (f *fixture) send(text string) (protocol.Receipt, error) {
	return f.Submit(f.t.Context(), protocol.Request{Kind: protocol.RequestMessage, Text: text})
}

func (f *fixture) doctor() protocol.Diagnosis {
	f.t.Helper()
	diagnosis, err := setup.Doctor(f.t.Context(), f.Run)
	f.must(err)
	return diagnosis
}

func (f *fixture) openGate() {
	f.t.Helper()
	f.store(
		protocol.Entry{Begin: &protocol.Begin{Run: "first"}},
		protocol.Post{From: "builder", Kind: protocol.Gate, Text: "Ship?", Action: "git push"},
		protocol.Entry{Status: &protocol.StatusChange{Status: protocol.Gated, Next: "autodev approve g1"}},
	)
}

func TestStatusAsksForAGoalOnlyIfNoneIsSaved(t *testing.T) {
	f := newFixture(t)
	for goal, want := range map[string]string{"Fix the tests.": "autodev run", " \n": `autodev run "your goal"`} {
		f.write("goal.md", goal)
		if next := f.status().Next; next != want {
			t.Errorf("with the goal %q, next is %s", goal, next)
		}
	}
}

func TestGateClosesAsSoonAsItsVerdictIsInTheInbox(t *testing.T) {
	f := newFixture(t)
	f.openGate()
	receipt, err := f.Submit(t.Context(), protocol.Request{Kind: protocol.RequestApprove, Item: ""})
	f.must(err)
	if receipt.Request.Item != "g1" || receipt.Next != "autodev start" {
		t.Errorf("receipt = %+v, want it to name g1 and wait for a start", receipt)
	}
	if view := f.status(); len(view.NeedsYou) != 0 || view.Next != "autodev start" {
		t.Errorf("needs = %v and next = %q after the verdict", view.NeedsYou, view.Next)
	}
	if _, err := f.Submit(t.Context(), protocol.Request{Kind: protocol.RequestDeny, Item: "g1"}); err == nil {
		t.Error("a second verdict was accepted")
	}
}

func TestMessageOnTheThreadIsNotQueuedThoughItsFileRemains(t *testing.T) {
	f := newFixture(t)
	receipt, err := f.send("hello")
	f.must(err)
	f.store(protocol.Post{From: protocol.User, Kind: protocol.Say, Text: "hello", Request: receipt.Request.ID})
	if queued := f.status().Queued; len(queued) != 0 {
		t.Errorf("queued = %v", queued)
	}
}

func TestMessageThatIsNotUTF8IsMeasuredAsItIsStored(t *testing.T) {
	f := newFixture(t)
	if _, err := f.send(strings.Repeat("x\xe9", protocol.MaxPostBytes/2)); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("got %v", err)
	}
	_, err := f.send("caf\xe9")
	f.must(err)
	if queued := f.status().Queued; len(queued) != 1 || queued[0].Text != "caf\uFFFD" {
		t.Errorf("%d messages are queued", len(queued))
	}
}

func TestEditAfterTheProposalIsNotConfirmed(t *testing.T) {
	f := newFixture(t)
	proposal, err := setup.Propose(t.Context(), f.Run)
	f.must(err)
	f.write("config.json", `{"gateMode": "auto"}`)
	if _, err := setup.Confirm(f.t.Context(), f.Run, proposal.Digest, nil); !errors.Is(err, control.ErrEdited) {
		t.Errorf("Confirm = %v, want ErrEdited", err)
	}
	if _, err := f.Start(t.Context()); !errors.Is(err, runs.ErrUnconfirmed) {
		t.Errorf("Start = %v, want ErrUnconfirmed", err)
	}
}

func TestGoalOfTheLargestSizeReplacesAnother(t *testing.T) {
	f := newFixture(t)
	request := setup.Request{Goal: strings.Repeat("x", protocol.MaxGoalBytes)}
	plan, err := setup.Prepare(t.Context(), f.Run, request)
	f.must(err)
	accepted := errors.New("accepted")
	if _, err = setup.Pursue(t.Context(), f.Run, request, plan.Digest, func(*protocol.ArchiveResult) error { return accepted }); !errors.Is(err, accepted) {
		t.Fatal(err)
	}
	if team, err := f.ConfirmedTeam(); team.Goal != request.Goal {
		t.Errorf("confirmed %d bytes, %v", len(team.Goal), err)
	}
}

func TestProgramThatTheRepositoryNamesIsNotProbedUntilConfirmed(t *testing.T) {
	f := newFixture(t)
	f.write("participants/builder.md", "---\nprovider: claude\ncommand: [./wrapper]\n---\nBuild.\n")
	proposal, err := setup.Propose(t.Context(), f.Run)
	f.must(err)
	f.must(f.MachineFor(proposal.Team, false).Check(t.Context()))
	f.doctor()
	if len(f.probed) != 0 {
		t.Fatalf("probed %v before it was confirmed", f.probed)
	}
	f.confirm()
	f.doctor()
	if want := []string{filepath.Join(f.Project.Root, "wrapper")}; !slices.Equal(f.probed, want) {
		t.Errorf("probed %v, want %v", f.probed, want)
	}
}

func TestLoggedOutProgramGivesItsFixBeforeAnythingStarts(t *testing.T) {
	f := newFixture(t)
	f.confirm()
	f.health[protocol.Claude] = agent.Health{Path: "claude", Failure: &agent.Failure{Message: "logged out", Fix: "claude auth login"}}
	if _, err := f.Start(t.Context()); err == nil || !strings.Contains(err.Error(), "claude auth login") {
		t.Errorf("Start = %v, want the fix", err)
	}
	if pending, _, _ := f.Inbox().List(); len(pending) != 0 {
		t.Errorf("the inbox holds %v", pending)
	}
	if f.doctor().OK {
		t.Error("doctor saw no fault")
	}
}

func TestInitPrefersTheProgramThatIsLoggedIn(t *testing.T) {
	f := newFixture(t)
	f.must(os.RemoveAll(filepath.Join(f.Project.Root, project.Folder)))
	for _, provider := range config.StandardProviders() {
		f.health[provider] = agent.Health{Path: string(provider), Failure: &agent.Failure{Message: "logged out"}}
	}
	f.health[protocol.Codex] = agent.Health{Path: "codex", LoggedIn: true}
	absent := agent.Health{Failure: &agent.Failure{Message: "not installed"}}
	f.health[protocol.Gemini], f.health[protocol.Opencode] = absent, absent
	_, err := setup.Init(t.Context(), f.Run)
	f.must(err)
	team, _, err := f.Team()
	f.must(err)
	if len(team.Participants) != 2 || team.Participants[0].Provider != protocol.Codex || team.Participants[1].Provider != protocol.Codex {
		t.Errorf("team = %+v, want two on codex", team.Participants)
	}
}

func TestReusedPidIsADeadDaemon(t *testing.T) {
	f := newFixture(t)
	f.store(protocol.Entry{Daemon: &protocol.Process{PID: proc.Self().PID, Birth: "another"}})
	if view := f.status(); view.Alive || view.PID != 0 || view.Status != protocol.Planning {
		t.Errorf("view = %+v, want planning with no daemon", view)
	}
	result, err := f.Stop(t.Context())
	f.must(err)
	if view := f.status(); !result.Stopped || view.Status != protocol.Idle {
		t.Errorf("stop gave %+v and the status %s", result, view.Status)
	}
}

func TestDeadRunThatWasAskedToPauseIsNotRelaunched(t *testing.T) {
	f := newFixture(t)
	f.confirm()
	f.store(protocol.Entry{Daemon: &protocol.Process{PID: proc.Self().PID, Birth: "another"}})
	if _, err := f.Relaunch(t.Context()); err == nil || !strings.Contains(err.Error(), "start the daemon") {
		t.Fatalf("Relaunch = %v, want a try at the absent binary", err)
	}
	_, err := f.Submit(t.Context(), protocol.Request{Kind: protocol.RequestPause})
	f.must(err)
	if started, err := f.Relaunch(t.Context()); err != nil || started.Launched {
		t.Errorf("Relaunch = %+v, %v after a pause", started, err)
	}
}

func TestStopLeavesAGateOpenAndTheInboxEmpty(t *testing.T) {
	f := newFixture(t)
	f.openGate()
	result, err := f.Stop(t.Context())
	f.must(err)
	pending, _, err := f.Inbox().List()
	f.must(err)
	if view := f.status(); result.Stopped || view.Status != protocol.Gated || len(pending) != 0 {
		t.Errorf("stop gave %+v, the status %s and the inbox %v", result, view.Status, pending)
	}
}

func TestNewRunTakesTheInboxToTheArchive(t *testing.T) {
	f := newFixture(t)
	f.openGate()
	_, err := f.Submit(t.Context(), protocol.Request{Kind: protocol.RequestApprove, Item: "g1"})
	f.must(err)
	_, err = f.send("for the old run")
	f.must(err)
	result, err := f.NewRun(t.Context())
	f.must(err)
	kept, err := os.ReadFile(filepath.Join(result.Dir, "inbox.json"))
	f.must(err)
	if result.Unread != 1 || !strings.Contains(string(kept), "for the old run") {
		t.Errorf("result = %+v, kept %s", result, kept)
	}
	f.openGate()
	if view := f.status(); len(view.NeedsYou) != 1 || len(view.Queued) != 0 {
		t.Errorf("the old inbox reached the new run: %+v", view)
	}
}

func TestFollowerMissesNoEventAcrossRotation(t *testing.T) {
	f := newFixture(t)
	l, err := ledger.Open(f.Run.Run)
	f.must(err)
	defer l.Close()
	const total = 24 // of half a megabyte each, which is more than one file holds
	var writing sync.WaitGroup
	defer writing.Wait()
	writing.Go(func() {
		for range total {
			l.Feed.Emit(protocol.Event{Type: protocol.EventNote, Text: strings.Repeat("x", 512<<10)})
		}
	})
	caughtUp, seen := errors.New("caught up"), int64(0)
	err = follow.Own(f.Run).Feed().Follow(t.Context(), 0, func(event protocol.Event) error {
		if seen++; event.Seq != seen {
			t.Fatalf("event %d came as number %d", event.Seq, seen)
		}
		if seen == total {
			return caughtUp
		}
		return nil
	})
	rotated, _ := filepath.Glob(filepath.Join(f.Dir, "events-*"))
	if !errors.Is(err, caughtUp) || len(rotated) == 0 {
		t.Errorf("follow ended with %v; rotated files: %v", err, rotated)
	}
}
