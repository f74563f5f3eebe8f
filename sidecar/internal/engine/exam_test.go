package engine_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

var (
	provesTwo = args{"id": "c1", "text": "a.txt says two", "proof": args{"run": "grep -x two a.txt"}}
	noProof   = args{"id": "c2", "text": "it is deployed"}
	makesTwo  = does("echo two >a.txt")
)

func writes(criteria ...args) func(*actor) {
	return func(a *actor) { a.use("criteria", args{"criteria": criteria}) }
}

func (s *scene) wantCriteria(state *rules.State, want string) {
	s.Helper()
	var got []string
	for _, c := range state.Criteria {
		got = append(got, c.ID+" "+string(c.State))
	}
	if strings.Join(got, ", ") != want {
		s.Errorf("the criteria are %q, want %q", got, want)
	}
}

// awaitPosts holds a turn open until the thread is so long.
func (a *actor) awaitPosts(n int) {
	for len(a.thread()) < n && a.ctx.Err() == nil {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestTheExaminerWorksBesideTheFirstTurnInACopyOfTheBase(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	var launches atomic.Int32
	s.launched = func() { launches.Add(1) }
	changed := make(chan struct{})
	s.examinedBy(func(a *actor) {
		<-changed
		a.lacks(a.read(a.Dir+"/a.txt"), "two")
		a.has(a.Brief, "Make a.txt say two.", "throw-away copy")
		vacuous := args{"id": "c1", "text": "a.txt says two", "proof": args{"run": "echo always"}}
		a.refused("criteria", args{"criteria": []args{vacuous}}, "only the proof of c1. The criteria and the other proofs are kept")
		a.refused("criteria", args{"criteria": []args{{"id": "c1", "text": "x", "keeps": true, "proof": args{"run": "false"}}}}, "it fails on the base")
		a.refused("criteria", args{"criteria": []args{{"id": "c1", "text": "x", "proof": args{"run": "x", "files": args{"../x": ""}}}}}, "from the project's folder")
		a.refused("criteria", args{"criteria": []args{noProof, noProof}}, "two criteria have the id c2")
		a.has(a.use("criteria", args{"criteria": []args{provesTwo, noProof}}), "c1: On the base its proof failed")
		a.result.Usage.CostUSD = 0.25
	})
	state := s.play(protocol.Completed, builder(func(a *actor) {
		a.has(a.Prompt, "The memory is still empty")
		a.write("a.txt", "two\n")
		close(changed)
		a.awaitPosts(1) // the criteria come in mid-turn
		a.post("work_done", "builder")
	}), builder(func(a *actor) {
		a.has(a.Brief, "- c1: a.txt says two")
		a.lacks(a.Brief+a.Prompt, "grep")
		a.lacks(a.Prompt, "> - c1") // it has them with the goal
		a.post("done", "")
	}), audit(accepts))
	s.wantCriteria(state, "c1 proved, c2 judged")
	s.has(state.Reason, "1 proved, 1 judged")
	if spent := state.Spent[protocol.Examiner]; launches.Load() != 4 || spent.Turns != 1 || spent.CostUSD != 0.25 {
		t.Errorf("%d launches, and the examiner spent %+v", launches.Load(), spent)
	}
}

func TestAFailedProofReopensTheRunAndKeepsItsSourceToItself(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(writes(args{"id": "c1", "text": "a.txt says two", "proof": args{
		"run": "./p.sh", "files": args{"p.sh": "cat $0; echo\ngrep -x deux a.txt || { echo It is in the wrong $(echo language); exit 1; }"},
	}}))
	state := s.play(protocol.Completed, makesTwo, builder(func(a *actor) {
		a.has(a.Prompt, "c1: a.txt says two", "It is in the wrong language", "[a line of the proof]")
		a.lacks(a.Prompt, "deux")
		a.post("done", "")
	}), audit(func(a *actor) {
		a.has(a.Prompt, "It has failed at 2", "grep -x deux")
		a.refused("verdict", args{"accept": true, "text": "Fine."}, "while the proof of c1 fails")
		a.refused("prove", args{"id": "c1"}, "give why")
		a.has(a.use("prove", args{"id": "c1", "why": "The goal is in English.", "proof": provesTwo["proof"]}), "withdrawn", "On the result it passed")
		a.refused("prove", args{"id": "c1", "why": "It passes, but I dislike it."}, "give a proof")
		accepts(a)
	}))
	s.wantCriteria(state, "c1 proved")
	if proofs := state.Criteria[0].Proofs; proofs[0].Withdrawn != "The goal is in English." || proofs[1].By != protocol.RoleAudit {
		t.Errorf("the proofs are %+v", proofs)
	}
}

func TestAVerdictQuotesNoProof(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(writes(provesTwo))
	s.play(protocol.AwaitingUser, makesTwo, audit(func(a *actor) {
		a.use("prove", args{"id": "c2", "text": "b.txt exists", "proof": args{"run": "sh p", "files": args{"p": "true\n  test -s ./b.txt\n"}}})
		a.use("verdict", args{
			"accept": false, "text": "`grep -x two a.txt` passes, but `test -s ./b.txt` does not.",
			"criteria": []args{{"id": "c2", "met": false, "why": "test -s ./b.txt fails"}},
		})
	}), builder(func(a *actor) {
		a.has(a.Prompt, "`[a line of the proof]` passes, but `[a line of the proof]` does not.")
		asks(a)
	}))
	s.lacks(s.read(s.ThreadPath()), "test -s")
}

func TestAFaultThatTheAuditProvesMustBeMended(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(writes(provesTwo))
	state := s.play(protocol.Completed, makesTwo, audit(func(a *actor) {
		a.use("prove", args{"id": "c2", "text": "b.txt exists", "proof": args{"run": "ls b.txt"}})
		a.refused("verdict", args{"accept": true, "text": "Fine."}, "while the proof of c2 fails")
		a.use("verdict", args{"accept": false, "text": "One is missing."})
	}), builder(func(a *actor) {
		a.has(a.Prompt, "One is missing.", "c2: b.txt exists", "No such file")
		a.post("done", "")
	}), does("touch b.txt"), audit(accepts))
	s.wantCriteria(state, "c1 proved, c2 proved")
}

func TestOnlyTheUserLetsACriterionGoUnproved(t *testing.T) {
	t.Parallel()
	s := newScene(t, `{"gateMode": "auto", "gateAutoApprove": ["*"]}`)
	s.examinedBy(writes(provesTwo, noProof))
	cannotTell := audit(func(a *actor) {
		a.refused("verdict", args{"accept": true, "text": "Fine.", "criteria": []args{{"id": "c2", "met": false}}}, "while c2 is unmet")
		a.use("verdict", args{"accept": true, "text": "Fine.", "criteria": []args{{"id": "C2", "why": "It needs a token."}}})
	})
	state := s.play(protocol.Gated, makesTwo, cannotTell)
	s.wantCriteria(state, "c1 proved, c2 unproved")
	s.has(state.Gate.Text, "c2: it is deployed", "It needs a token.")

	s.request(protocol.Request{Kind: protocol.RequestDeny, Item: state.Gate.ID()})
	s.play(protocol.Gated, builder(posts("done", "")), cannotTell)
	s.send("Try again.")
	state = s.play(protocol.Gated, builder(posts("done", "")), cannotTell)
	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: state.Gate.ID()})
	s.has(s.play(protocol.Completed).Reason, "1 proved, 1 unproved")
}

func TestAnAnswerToTheExaminerHasTheCriteriaRevised(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(func(a *actor) {
		if !strings.Contains(a.Brief, "Yes, b.txt too.") {
			stays := args{"id": "k", "text": "a.txt stays", "keeps": true, "proof": args{"run": "sh k.sh", "files": args{"k.sh": "ls a.txt"}}}
			a.has(a.use("criteria", args{"criteria": []args{provesTwo, noProof}}), "Left with no proof: c2.")
			a.use("criteria", args{"criteria": []args{provesTwo, stays}, "questions": []args{{"text": "And b.txt?", "assumed": "No."}}})
			return
		}
		a.has(a.Prompt, "c1: a.txt says two", "ls a.txt")
		writes(args{"id": "c1", "text": "a.txt says two"}, args{"id": "k", "text": "a.txt stays"}, args{"id": "c2", "text": "b.txt too", "proof": args{"run": "grep two b.txt"}})(a)
	})
	state := s.play(protocol.Completed, builder(func(a *actor) {
		a.awaitPosts(2)
		a.use("tell_user", args{"text": "The examiner's question has not used up my notice."})
		a.request(protocol.Request{Kind: protocol.RequestAnswer, Item: "n2", Text: "Yes, b.txt too."})
		makesTwo.act(a)
	}), builder(func(a *actor) {
		a.has(a.Brief, "And b.txt?", "Yes, b.txt too.")
		a.lacks(a.Prompt, "You wrote")
		does("echo two >b.txt").act(a)
	}), audit(accepts))
	s.wantCriteria(state, "c1 proved, k proved, c2 proved")
}

func TestAnAcceptDoesNotCoverCriteriaThatWereRevisedAfterIt(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(writes(provesTwo, noProof))
	state := s.play(protocol.Gated, makesTwo, audit(func(a *actor) {
		a.use("verdict", args{"accept": true, "text": "Fine.", "criteria": []args{{"id": "c2", "why": "It needs a token."}}})
	}))
	s.examinedBy(writes(provesTwo, args{"id": "c3", "text": "a.txt stays"}))
	s.sh("touch mine.txt")
	s.request(protocol.Request{Kind: protocol.RequestApprove, Item: state.Gate.ID(), Text: "I will deploy it, but keep a.txt."})
	s.wantCriteria(s.play(protocol.Completed, audit(func(a *actor) {
		a.use("prove", args{"id": "c3", "keeps": true, "proof": args{"run": "ls a.txt"}})
		accepts(a)
	})), "c1 proved, c3 proved")
}

func TestAnAuditThatWithdrawsAProofMustStillAccept(t *testing.T) {
	t.Parallel()
	s := newScene(t, `{"maxAcceptChecks": 5}`)
	s.examinedBy(writes(provesTwo))
	s.play(protocol.Completed, does("echo 2 >a.txt"), makesTwo, audit(func(a *actor) {
		s.sh("echo three >a.txt") // the user's edit
		accepts(a)
	}), audit(func(a *actor) {
		a.use("prove", args{"id": "c1", "why": "I was about to write a better one."})
	}), audit(accepts))
}

func TestAWrongProofCanBeWithdrawnOnceTheExaminerIsTurnedOff(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(writes(args{"id": "c1", "text": "a.txt says two", "proof": args{"run": "false"}}))
	s.play(protocol.AwaitingUser, makesTwo, builder(asks))
	s.files["config.json"] = `{"examiner": false}`
	s.must(s.Confirm(s.files))
	s.send("Go on.")
	s.wantCriteria(s.play(protocol.Completed, builder(posts("done", "")), audit(func(a *actor) {
		a.use("prove", args{"id": "c1", "why": "Nothing can pass it."})
		accepts(a)
	})), "c1 judged")
}

func TestTheAuditWritesTheCriteriaIfTheExaminerFails(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	s.examinedBy(func(a *actor) { a.failure = &agent.Failure{Kind: agent.Crashed, Message: "it fell over"} })
	state := s.play(protocol.Completed, makesTwo, audit(func(a *actor) {
		a.has(a.Prompt, "first call `criteria` yourself")
		a.has(a.use("criteria", args{"criteria": []args{provesTwo}}), "Proved by")
		accepts(a)
	}))
	s.wantCriteria(state, "c1 proved")
	if launches := state.Spent[protocol.Examiner].Turns; launches != 2 {
		t.Errorf("the examiner was launched %d times, want once more after it failed", launches)
	}
	s.has(s.read(s.FeedPath()), "The examiner failed")
	s.has(s.read(s.FeedPath()), "see its turn through: it fell over")
}

func TestAStopEndsTheExaminerAndAStartLaunchesAnother(t *testing.T) {
	t.Parallel()
	s := newScene(t, "")
	atWork := make(chan struct{})
	s.examinedBy(func(a *actor) {
		a.result.Usage.CostUSD = 0.5
		close(atWork)
		<-a.ctx.Done()
	})
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		<-atWork
		asks(a)
	}))
	s.examinedBy(writes(provesTwo))
	s.send("Go on.")
	s.wantCriteria(s.play(protocol.Completed, makesTwo, audit(accepts)), "c1 proved")
	stored, err := ledger.Read(s.Run)
	if s.must(err); stored.Spent[protocol.Examiner].Turns != 2 || stored.CostUSD() != 0.5 {
		t.Errorf("the run has spent %+v", stored.Spent)
	}
}

func TestAProofWhoseTestsAreSkippedFails(t *testing.T) {
	t.Parallel()
	s := newScene(t, `{"maxAcceptChecks": 1}`)
	s.examinedBy(writes(args{"id": "c1", "text": "a.txt says two", "proof": args{"run": "cat skip-all"}}))
	state := s.play(protocol.Paused, does("echo '=== 3 skipped in 0.01s ===' >skip-all"))
	s.wantCriteria(state, "c1 failed")
	s.has(state.Criteria[0].Proofs[0].Result.Problem, "ran no test")
}
