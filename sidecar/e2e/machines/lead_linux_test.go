package machines

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"autodev/shared/protocol"
)

var briefLead = [3]int{brief, lasting, lasting}

func (s *scene) checkTakeover() {
	s.t.Helper()
	equal(s.t, "the epoch", s.swarm.Epoch(), 2)
	last := s.swarm.Epochs[s.swarm.Epoch()-1]
	equal(s.t, "how the last epoch began", string(last.Kind)+", as "+last.Why, "takeover, as its machine was lost")
}

func TestAWorkerFinishesThePlanOfAKilledLeadWhoseMachineThenShowsIt(t *testing.T) {
	var release func()
	s, a, b, c := threeMachines(t, briefLead, func(s *scene) { release = s.hold("two.b") }, "one", "two")
	c.serve()
	s.awaitSwarm("the first merge", func() bool { return s.swarm.Task("one") != nil && s.swarm.StateOf("one") == protocol.TaskMerged })
	a.kill()
	release()
	s.awaitEnd()
	s.checkTakeover()
	heir := map[string]*machine{"b": b, "c": c}[s.swarm.Epochs[1].To.Host]
	contains(t, "the worker's own thread", heir.autodev("-C", heir.checkout, "thread"), "You lead now, in epoch 2")

	// The user has gone on working there, too.
	write(t, filepath.Join(a.clone, "notes.txt"), "mine\n")
	a.autodev()
	a.awaitStatus(protocol.Completed)
	contains(t, "the status", a.autodev("status"), "On "+heir.name+": ")
	contains(t, "the last lead's thread", a.autodev("thread", "--lane", "lead"), "All is merged.")
	for _, name := range []string{"one.txt", "two.txt", "notes.txt"} {
		_, err := os.Stat(filepath.Join(a.clone, name))
		must(t, err)
	}
	a.git("merge-base", "--is-ancestor", s.target(), "main")
}

func TestALeadHandsOverToAWorkerWhichGetsItsPacketAndTheUsersMessages(t *testing.T) {
	var release func()
	s, a, b, _ := threeMachines(t, allLasting, func(s *scene) { release = s.hold("one.b") }, "one")
	s.awaitAgent("one.b")
	a.autodev("lead", "handover", "@b1")
	s.awaitSwarm("the acceptance", func() bool { return s.swarm.Epoch() == 2 && s.swarm.Epochs[1].Acceptance != nil })
	equal(t, "the new lead's machine", s.swarm.Lead.Host, "b")
	equal(t, "what did not match", strings.Join(s.swarm.Epochs[1].Acceptance.Mismatches, " "), "")
	a.autodev("send", "Mind the tabs.")
	b.awaitText(b.project().ThreadPath(), `"from":"user","kind":"say","text":"Mind the tabs."`)
	release()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("b")})
}

// The worker joins once lead.txt is there, so its proof counts only if it is tried on the run's first commit.
func TestTheLastLeadsHookJudgesWhatEarlierLeadsCommittedButNotWhatTheUserDid(t *testing.T) {
	t.Parallel()
	s := newScene(t)
	a, b := s.newMachine("a", lasting, "a1"), s.newMachine("b", lasting, "b1", "b2", "b3")
	a.found(map[string]any{"pool": []string{"b1", "b2", "b3"}, "examiner": "builder"}, "one")
	hook := filepath.Join(a.clone, ".git/hooks/pre-commit")
	write(t, hook, "#!/bin/sh\n! git diff --cached --name-only -GFORBIDDEN --diff-filter=AM | sed 's/^/refused: /' | grep .\n")
	must(t, os.Chmod(hook, 0o700))
	write(t, filepath.Join(s.dir, "careless.a"), "")
	plan := s.hold("plan.a")
	a.begin()
	s.awaitAgent("plan.a")
	a.autodev("stop")
	a.awaitStatus(protocol.Idle)

	write(t, filepath.Join(a.clone, "mine.txt"), "FORBIDDEN\n")
	a.git("add", "mine.txt")
	a.git("commit", "--quiet", "--no-verify", "-m", "Mine")
	a.autodev("start", "--yes")
	lane := s.hold("one.b")
	b.serve()
	plan()
	s.awaitAgent("one.b")
	s.awaitSwarm("the criteria", func() bool { return len(s.swarm.Criteria) > 0 })
	a.autodev("lead", "handover", "@b1")
	s.awaitSwarm("the acceptance", func() bool { return s.swarm.Lead != nil && s.swarm.Lead.Host == "b" })
	lane()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("b"), "lead": "mended", "mine": "FORBIDDEN"})

	asked, err := os.ReadFile(filepath.Join(s.dir, "exam.b"))
	must(t, err)
	contains(t, "the worker's examiner's prompt", string(asked), "- c1: The lead has a file.")
	contains(t, "the status", a.autodev("status", "--json"), `"text":"The lead has a file.","state":"proved"`)
	equal(t, "whether etcd has the proof", bytes.Contains(s.etcd.Control("get", "", "--prefix"), []byte("withheld-marker")), false)
}

func TestALeadThatIsCutOffStopsAndLandsNothing(t *testing.T) {
	s, a, _, _ := threeMachines(t, briefLead, func(s *scene) { s.hold("review.a") }, "one")
	s.awaitAgent("review.a")
	s.awaitSwarm("the review", func() bool { return s.swarm.Task("one") != nil && s.swarm.Task("one").Result != "" })
	stale := s.swarm.Task("one").Result
	a.cutOff()
	contains(t, "its reason", a.awaitStatus(protocol.Waiting).Reason, "lost touch")
	s.awaitEnd()
	a.reconnect()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("b")})
	s.checkTakeover()
	equal(t, "the branches that have its merge", a.git("branch", "--contains", stale), "")
}

// The push has passed every check that its machine can make, so only the remote can refuse it.
func TestTheRemoteRefusesAPushThatAFrozenLeadHadSent(t *testing.T) {
	var review func()
	s, a, _, _ := threeMachines(t, briefLead, func(s *scene) { review = s.hold("review.a") }, "one")
	s.awaitAgent("review.a")
	s.awaitSwarm("the review", func() bool { return s.swarm.Task("one") != nil && s.swarm.Task("one").Result != "" })
	stale := s.swarm.Task("one").Result
	secondReview := s.hold("review.b")
	sent, answered, delivered := make(chan struct{}, 1), make(chan struct{}, 1), make(chan struct{})
	deliver := sync.OnceFunc(func() { close(delivered) })
	defer deliver()
	s.remote.delay.Store(new(func(body []byte, serve func()) {
		if bytes.Contains(body, []byte(stale+" refs/autodev/"+s.place.Run+"/target")) {
			sent <- struct{}{}
			<-delivered
			defer close(answered)
		}
		serve()
	}))
	review()
	s.await(sent, "the push")
	a.freeze()
	s.awaitAgent("review.b") // The new lead has claimed the run, and has not moved the target.
	before := s.target()
	deliver()
	s.await(answered, "the remote's answer")
	equal(t, "the target at the remote", s.target(), before)
	a.thaw()
	secondReview()
	a.checkOutcome(map[string]string{"one": turnsEndingOn("b")})
	equal(t, "the branches that have its merge", a.git("branch", "--contains", stale), "")
}
