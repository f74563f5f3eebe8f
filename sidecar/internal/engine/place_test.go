package engine_test

import (
	"path/filepath"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/agenttest"
)

// here runs a command where the agent works.
func (a *actor) here(command string) string {
	a.Helper()
	return agenttest.Shell(a.TB, a.box, a.Dir, command)
}

func TestWhoeverDoesNotWriteWorksInACopyAndChangesNothing(t *testing.T) {
	s := newScene(t, "")
	const state = "git for-each-ref refs/heads refs/tags; git status --porcelain; cat a.txt"
	var before string
	wrecks := func(a *actor) {
		a.has(a.Brief, "throw-away copy")
		a.has(a.here("cat a.txt; ls"), "two\na.txt\nnew.txt\n")
		if a.getenv(protocol.EnvPort) == "" {
			t.Error("it has no port")
		}
		a.may("git reset --hard && git clean -fdx")
		a.mayNot(push, "not run")
		a.here("echo three > a.txt && touch mine && git add . && git commit -qm Mine && git tag mine")
	}
	s.play(protocol.Completed,
		builder(func(a *actor) {
			a.lacks(a.Brief, "throw-away copy")
			a.sh("echo two > a.txt && touch new.txt")
			before = a.sh(state)
			a.post("handoff", "reviewer")
		}),
		reviewer(func(a *actor) {
			wrecks(a)
			a.has(a.use("post", args{"kind": "work_done", "text": "See " + filepath.Join(a.Dir, "a.txt") + ":1."}), "Credit: none")
		}),
		builder(posts("done", "")),
		audit(func(a *actor) { wrecks(a); accepts(a) }))

	thread := s.thread()
	if after := s.sh(state); after != before || len(thread) != 4 {
		t.Fatalf("the checkout went from %q to %q, in %d posts", before, after, len(thread))
	}
	if review := thread[1]; review.Text != "See a.txt:1." || review.Checkpoint || thread[3].Checkpoint {
		t.Errorf("the judges posted %+v and %+v", review, thread[3])
	}
}

func TestAJudgeThatGetsNoCopyIsNotLaunched(t *testing.T) {
	s := newScene(t, `{"laneSetup": "echo no such registry; exit 1"}`)
	state, _ := s.try(builder(posts("handoff", "reviewer")), reviewer(asks))
	s.has(state.Reason, "make a copy of the checkout for reviewer", "no such registry")
	if state.Status != protocol.Errored || len(s.script) != 1 {
		t.Errorf("the run is %s, with %d cues left", state.Status, len(s.script))
	}
}

func TestWorkThatBreaksTheSetUpGoesBackToTheTeam(t *testing.T) {
	t.Parallel()
	s := newScene(t, `{"laneSetup": "! cat broken"}`)
	s.play(protocol.Completed,
		builder(func(a *actor) { a.write("broken", "no such package\n"); a.post("handoff", "reviewer") }),
		reviewer(func(a *actor) { a.has(a.Prompt, "Your copy is not set up", "no such package"); a.post("done", "") }),
		builder(func(a *actor) {
			a.has(a.Prompt, "Not done: 1 check failed (laneSetup)", "no such package")
			a.sh("rm broken")
			a.post("done", "")
		}),
		audit(accepts))
}

func TestAJudgesApprovedActionRunsOnTheCheckoutsFiles(t *testing.T) {
	s := newScene(t, "")
	const action = "cat a.txt"
	state := s.play(protocol.Gated, builder(posts("handoff", "reviewer")), reviewer(func(a *actor) {
		a.use("post", args{"kind": "gate", "text": "May I?", "action": action})
	}))
	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: state.Gate.ID()})
	s.play(protocol.AwaitingUser, reviewer(func(a *actor) {
		a.here("echo mine > a.txt")
		a.mayNot(action, "run_approved")
		a.has(a.use("run_approved", args{}), "one")
		asks(a)
	}))
}
