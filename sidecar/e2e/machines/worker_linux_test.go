package machines

import (
	"bufio"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
)

var allLasting = [3]int{lasting, lasting, lasting}

func TestAKilledWorkerLosesOnlyTheTurnInFlight(t *testing.T) {
	s, a, b, c := threeMachines(t, [3]int{lasting, brief, lasting}, func(s *scene) { s.hold("one.b") }, "one")
	s.awaitAgent("one.b")
	c.serve()
	b.kill()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("c")})
	equal(t, "the epoch", s.swarm.Epoch(), 1)

	thread := a.autodev("thread", "--lane", "one")
	contains(t, "the lane's thread", thread, "Began on b, with [withheld]")
	contains(t, "the lane's thread", thread, "Finished on c.")
	contains(t, "the worker's last word", c.hear(protocol.WorkerLeft).Text, "On a: ")
	equal(t, "what changed in the worker's own clone", c.git("status", "--short")+c.git("log", "--format=%s"), "Begin")
	a.checkArchive()
	c.checkCleared()
	b.startWorker()
	b.checkCleared("one") // which has the turn that was in flight
}

func TestAWorkerThatIsToldToLeaveLosesNothing(t *testing.T) {
	s, a, b, c := threeMachines(t, allLasting, func(s *scene) { s.hold("one.b") }, "one")
	s.awaitAgent("one.b")

	// A stop holds on every machine, and nobody takes over from it.
	a.autodev("stop")
	b.hear(protocol.WorkerLeft)
	a.autodev("start")
	b.hear(protocol.WorkerJoined)
	s.awaitHost("b")

	c.serve()
	must(t, b.worker.Process.Signal(syscall.SIGTERM))
	b.hear(protocol.WorkerLeft)
	must(t, b.worker.Wait())
	equal(t, "the number of processes that it left", b.signal(0), 0)

	a.checkOutcome(nil)
	equal(t, "the epoch", s.swarm.Epoch(), 1)
	file := a.git("show", "main:one.txt")
	contains(t, "one.txt", file, "first turn on b\nsecond turn began on b\n")
	contains(t, "one.txt", file, "second turn ended on c")
}

func TestAPauseWaitsForTheTurnOnAWorkerWhoseWorkOutlastsADrop(t *testing.T) {
	var release func()
	s, a, b, _ := threeMachines(t, allLasting, func(s *scene) { s.queued, release = true, s.hold("one.b") }, "one")
	run := s.place.Run
	s.awaitAgent("one.b")
	a.autodev("pause", "--run", run)
	s.awaitListing("the pause", func(l place.Listing) bool { return l.Halt.Status == protocol.Paused })
	release()
	a.awaitStatus(protocol.Paused)
	b.hear(protocol.WorkerLeft)
	equal(t, "the work at the remote", s.remote.git("show", "refs/autodev/"+run+"/shared/one/1:one.txt"), turnsEndingOn("b"))

	kept := "autodev/kept/" + run + "/one/1"
	contains(t, "what drop says", a.autodev("drop", run), kept)
	s.checkLeft("refs/heads/main", "")
	b.checkCleared("one")
	equal(t, "the work that is kept", a.git("show", kept+":one.txt"), turnsEndingOn("b"))
	contains(t, "the lane's thread", a.autodev("thread", "--lane", "one", "--run", run), "Finished on b.")

	review := s.hold("review.a")
	a.autodev("start", "--yes", "--run", run)
	b.hear(protocol.WorkerJoined)
	review()
	s.awaitEnd()
	equal(t, "one.txt", a.git("show", "autodev/"+run+":one.txt"), turnsEndingOn("b"))
	equal(t, "the kept branches", a.git("branch", "--list", "autodev/kept/*"), "")
}

func TestARemoteLaneIsReadAndAnsweredFromTheLeadsMachine(t *testing.T) {
	s, a, _, _ := threeMachines(t, allLasting, func(s *scene) { s.hold("busy.b") }, "gated", "busy")
	s.awaitSwarm("the gate", func() bool { return len(s.swarm.Escalations()) > 0 && !s.swarm.Task("gated").Running })
	contains(t, "the status", a.autodev("status"), "npm publish")
	contains(t, "the lanes", a.autodev("lanes", "--json"), `"host":"b"`)

	reader := a.command("autodev", "thread", "--lane", "gated", "--follow", "--json")
	output, err := reader.StdoutPipe()
	must(t, err)
	must(t, reader.Start())
	defer func() { _ = reader.Process.Kill(); _ = reader.Wait() }()
	lines := bufio.NewScanner(output)
	readUntil := func(want string) {
		for !strings.Contains(lines.Text(), want) {
			if !lines.Scan() {
				t.Fatalf("the thread never showed %q", want)
			}
		}
	}
	readUntil("npm publish")

	// The panel follows a lane through the same subscription.
	logs, err := follow.Open(s.ctx, &control.Run{Run: a.project()}, "gated")
	must(t, err)
	finished := errors.New("the lane's last post has come")
	err = logs.Subscribe(s.ctx, protocol.SubscribeParams{}, func(update protocol.Update) error {
		if update.First {
			equal(t, "the update's error", update.Error, "")
			equal(t, "the gate in the lane's view", update.View.NeedsYou[0].Action, "npm publish")
			a.autodev("approve")
		}
		if slices.ContainsFunc(update.Posts, func(post protocol.Post) bool { return post.Text == "Finished on b." }) {
			return finished
		}
		return nil
	})
	equal(t, "how the subscription ended", err, finished)
	readUntil("Finished on b.")
	s.awaitSwarm("the merge", func() bool { return s.swarm.StateOf("gated") == protocol.TaskMerged })
	equal(t, "gated.txt", a.git("show", "main:gated.txt"), turnsEndingOn("b"))
}

func TestAWorkerServesOnlyWhatItsOwnerAllows(t *testing.T) {
	s, _, _, c := threeMachines(t, allLasting, func(s *scene) { s.hold("one.b") }, "one")
	refuses := func(want string, args ...string) {
		t.Helper()
		output, err := c.command("autodev", args...).CombinedOutput()
		equal(t, "whether it failed", err != nil, true)
		contains(t, "its output", string(output), want)
	}
	refuses("autodev worker allow", "worker")
	refuses("pass --yes", "worker", "allow")

	other := filepath.Join(c.box.Home, "other")
	c.git("init", "--quiet", other)
	refuses("git remote add origin", "-C", other, "worker", "allow", "--yes")
	c.git("-C", other, "remote", "add", "origin", newRemote(t, s.network.hub()).url)
	c.settings.Worker.Repos = []string{other}

	secure := c.settings.Board
	c.settings.Board = protocol.BoardSettings{Endpoints: []string{strings.Replace(secure.Endpoints[0], "https", "http", 1)}}
	c.saveSettings()
	refuses("needs mutual TLS", "worker")
	c.settings.Board = secure
	c.saveSettings()

	c.startWorker()
	contains(t, "the refusal", c.hear(protocol.WorkerRefused).Text, "not allowed")
	refuses("running on this machine already", "worker")
	s.awaitSwarm("the log", func() bool { return true })
	equal(t, "the number of machines", len(s.swarm.Hosts), 2)

	c.autodev("worker", "allow", "--yes")
	c.hear(protocol.WorkerJoined)
	s.awaitHost("c")
	c.autodev("worker", "disallow")
	c.hear(protocol.WorkerLeft)
	c.hear(protocol.WorkerRefused)
}

func TestRestartingAndCompactingEtcdLosesNothing(t *testing.T) {
	var release func()
	s, a, _, c := threeMachines(t, allLasting, func(s *scene) { release = s.hold("one.b") }, "one")
	s.awaitAgent("one.b")
	s.etcd.Compact()
	s.etcd.Restart()
	c.serve() // from a log whose history is gone
	release()
	s.awaitSwarm("the merge to begin", func() bool { return s.swarm.Task("one").Commit != "" })
	s.etcd.Restart()
	s.etcd.Compact()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("b")})
	equal(t, "the number of launches", s.swarm.Task("one").Lane.Attempt, 1)
}

func TestAnOutageOfEtcdThatOutlastsEveryLeaseLosesNoFinishedTurn(t *testing.T) {
	var release func()
	s, a, b, _ := threeMachines(t, [3]int{brief, brief, lasting}, func(s *scene) { release = s.hold("one.b") }, "one")
	s.awaitAgent("one.b")
	s.etcd.Stop()
	b.awaitStatus(protocol.Waiting)
	a.awaitStatus(protocol.Waiting)
	contains(t, "the status", a.autodev("status"), "etcd does not answer")
	release()
	s.etcd.Restart()
	a.checkOutcome(nil)
	file := a.git("show", "main:one.txt")
	equal(t, "the number of first turns", strings.Count(file, "first turn on b"), 1)
	contains(t, "one.txt", file, "second turn ended on b")
}

func TestAWorkerChecksAMergeWhileTheLeadsMachineChecksTheOneAhead(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	script, err := filepath.Abs("testdata/agent.sh")
	must(t, err)
	check := protocol.Check{Name: "held", Run: "AUTODEV_ROLE=check sh " + script, Quiet: true}
	a, b := s.newMachine("a", lasting, "a1"), s.newMachine("b", lasting, "b1", "b2", "b3")
	a.found(map[string]any{"pool": []string{"b1", "b2", "b3"}, "maxLanes": 2, "checks": []protocol.Check{check}}, "one", "two")
	plan, second, first := s.hold("plan.a"), s.hold("two.b"), s.hold("check.a")
	a.begin()
	b.serve()
	plan()
	s.awaitAgent("check.a")
	second()
	s.awaitSwarm("the worker's check", func() bool {
		return slices.ContainsFunc(s.acts, func(act protocol.Act) bool { return act.MergeStep != nil && act.Host == "b" })
	})
	equal(t, "the second task", s.swarm.StateOf("two"), protocol.TaskMerging)
	first()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("b"), "two": turnsEndingOn("b")})
	var checkedOn []string
	for _, act := range s.acts {
		if step := act.MergeStep; step != nil && step.Stage == protocol.StageChecks {
			checkedOn = append(checkedOn, fmt.Sprint(step.Tasks, step.Outcome, " on ", act.Host))
		}
	}
	equal(t, "the checks", strings.Join(checkedOn, ", "), "[two]passed on b, [one]passed on a")
}
