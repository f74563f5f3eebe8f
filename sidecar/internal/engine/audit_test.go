package engine_test

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

const saysTwo = `{"checks": [{"name": "two", "run": "cat a.txt", "expect": "two"}]}`

func TestFailedCheckReopensTheRunWithoutAnAudit(t *testing.T) {
	s := newScene(t, saysTwo)
	s.play(protocol.Completed,
		builder(func(a *actor) { a.has(a.Prompt, "The checks as the run began", "two: FAILED"); a.post("say", "") }),
		reviewer(posts("done", "")),
		builder(func(a *actor) {
			a.has(a.Prompt, "Not done: 1 check failed (two)")
			a.write("a.txt", "two\n")
			a.post("done", "")
		}),
		audit(accepts))
}

func TestAuditIsFreshInACopyAndOnAnotherProvider(t *testing.T) {
	s := newScene(t, saysTwo)
	s.sh(`printf 'package a\nfunc TestA(t *testing.T) {}\n' > a_test.go && git add . && git commit -qm tests`)
	s.send("Keep the newline.")
	s.play(protocol.Completed,
		builder(func(a *actor) {
			a.result.Session.ID = "the builder's"
			a.sh("echo two > a.txt && rm a_test.go")
			a.post("work_done", "reviewer")
		}),
		reviewer(posts("done", "")),
		audit(func(a *actor) {
			if a.provider != protocol.Claude || a.Dir == s.Project.Root || a.Session.ID != "" || a.getenv(protocol.EnvRole) != "audit" {
				t.Errorf("the audit ran on %s as %+v", a.provider, a.Turn)
			}
			a.has(a.Brief, "> Keep the newline.")
			a.has(a.Prompt, "git diff "+a.sh("git rev-parse HEAD"), "modified a.txt", "deleted a_test.go", `"TestA" removed`, "two: passed")
			a.lacks(a.Brief+a.Prompt, "a scripted")
			a.refused("post", args{"kind": "done", "text": "x"}, "this turn's tools are verdict")
			a.refused("verdict", args{"text": "x"}, `"accept" is missing`)
			a.use("verdict", args{"accept": false, "text": "A test was deleted."})
		}),
		builder(func(a *actor) { a.has(a.Prompt, "audit (rejected): A test was deleted."); a.post("done", "") }),
		audit(accepts))
}

func TestAuditWithNoVerdictHasNotAccepted(t *testing.T) {
	s := newScene(t, `{"maxAcceptChecks": 2}`)
	state := s.play(protocol.Paused, builder(posts("done", "")), audit(isSilent), audit(isSilent))
	s.has(state.Reason, "maxAcceptChecks", "run as reviewer, gave no verdict")
}

func TestAuditThatItsProviderFailsIsTakenAgain(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.Paused, builder(posts("done", "")), audit(func(a *actor) {
		a.failure = &agent.Failure{Kind: agent.Unusable, Message: "it stopped early"}
	}))
	s.play(protocol.Completed, audit(accepts))
}

func TestMessageDuringTheAuditIsReadBeforeTheRunCompletes(t *testing.T) {
	s := newScene(t, "")
	s.play(protocol.AwaitingUser,
		builder(posts("done", "")),
		audit(func(a *actor) { a.send("One more thing."); accepts(a) }),
		reviewer(func(a *actor) { a.has(a.Prompt, "> One more thing."); asks(a) }))
}

func TestFilesThatChangeDuringTheAuditAreCheckedAgain(t *testing.T) {
	s := newScene(t, saysTwo)
	s.play(protocol.AwaitingUser,
		builder(func(a *actor) { a.write("a.txt", "two\n"); a.post("done", "") }),
		audit(func(a *actor) { a.write("a.txt", "three\n"); accepts(a) }),
		reviewer(func(a *actor) { a.has(a.Prompt, "Not done: 1 check failed (two)"); asks(a) }))
}

func TestAPullRequestGetsNoEditThatWasNotAudited(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.must(s.SetOrder(protocol.Order{Pull: &protocol.PullOrder{}}))
	acceptsOnly := func(want string) cue {
		return audit(func(a *actor) { a.has(a.read(a.Dir+"/a.txt"), want); accepts(a) })
	}
	s.play(protocol.Completed, makesTwo, audit(func(a *actor) { a.write("a.txt", "in the audit\n"); accepts(a) }), acceptsOnly("in the audit"))

	s.request(protocol.Request{Kind: protocol.RequestNews, Text: "May it be pushed?", News: protocol.PullNews{Number: 1, Action: "push"}})
	state := s.play(protocol.Gated)
	s.write("a.txt", "at the gate\n")
	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: state.Gate.ID()})
	state = s.play(protocol.Completed, acceptsOnly("at the gate"))
	s.has(s.sh("git show "+state.AcceptedFiles().Tree+":a.txt"), "at the gate")
}

func TestCheckThatWritesAFileDoesNotCallForAnotherPass(t *testing.T) {
	s := newScene(t, `{"checks": [{"name": "report", "run": "echo pass | tee -a report.txt"}]}`)
	s.play(protocol.Completed, builder(posts("done", "")), audit(accepts))
	if passes := s.sh("grep -c pass report.txt"); passes != "2" {
		t.Errorf("the checks ran %s times, want once at the start and once for the done", passes)
	}
}

func TestCheckConfirmedDuringTheAuditRunsBeforeTheRunCompletes(t *testing.T) {
	s := newScene(t, `{"checks": [{"name": "any", "run": "cat a.txt"}]}`)
	s.play(protocol.AwaitingUser,
		builder(posts("done", "")),
		audit(func(a *actor) {
			s.files["config.json"] = unexamined(saysTwo)
			a.must(s.Confirm(s.files))
			accepts(a)
		}),
		reviewer(func(a *actor) { a.has(a.Prompt, "Not done: 1 check failed (two)"); asks(a) }))
}
