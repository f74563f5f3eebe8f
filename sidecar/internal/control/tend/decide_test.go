package tend

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/forge"
)

// scene is an open pull request that has all the work of its completed run.
type scene struct {
	*testing.T
	t tending
	f facts
}

func newScene(t *testing.T) *scene {
	s := &scene{T: t, f: facts{
		now: time.Unix(1e9, 0), config: protocol.DefaultConfig(), done: 1, tip: "head",
		pull:   forge.Pull{Number: 7, Author: "me", Head: "head", Base: "main", Mergeable: new(true)},
		access: map[string]forge.Access{"me": forge.Writes, "ann": forge.Writes, "member": forge.MayWrite},
	}}
	s.t.Pushing = &push{Commit: "head", Done: 1}
	s.t.pushed(s.f.now)
	s.t.opened(s.f.pull, s.f)
	return s
}

// expect decides once, and requires the start of "MOVE STATE: REASON".
func (s *scene) expect(want string) move {
	s.Helper()
	m := s.t.decide(s.f)
	if got := fmt.Sprintf("%s %s: %s", m.kind, s.t.State, s.t.Reason); !strings.HasPrefix(got, want) {
		s.Fatalf("got %q, want %q", got, want)
	}
	return m
}

func (s *scene) after(d time.Duration) { s.f.now = s.f.now.Add(d) }

func (s *scene) report(outcomes ...forge.Outcome) {
	s.f.checks = nil
	for i, outcome := range outcomes {
		s.after(time.Millisecond)
		s.f.checks = append(s.f.checks, forge.Check{ID: s.f.now.String(), Name: fmt.Sprint("job", i), Commit: s.t.Head, Outcome: outcome, Job: 1})
	}
}

func (s *scene) say(login, text, mark string) {
	s.f.notes = append(s.f.notes, forge.Note{ID: fmt.Sprint(len(s.f.notes)), Author: forge.Author{Login: login}, Text: text, Mark: mark})
}

// finishRound has the team complete, with its work in a commit.
func (s *scene) finishRound(commit string) {
	s.Helper()
	s.f.news, s.f.done = s.t.Round.News.Number, s.f.done+1
	s.expect("commit")
	s.t.Pushing = &push{Commit: commit, Done: s.f.done, Summary: "Mended."}
	s.expect("push")
	s.t.pushed(s.f.now)
	s.f.tip, s.f.pull.Head = commit, commit
}

func TestNoChecksYetIsNotGreen(t *testing.T) {
	s := newScene(t)
	s.expect("rest pending: No check has reported yet")
	s.report(forge.Skipped)
	s.after(time.Hour)
	s.expect("rest blocked: No check has reported on head")
}

func TestGreenMustLastFromOneLookToTheNext(t *testing.T) {
	s := newScene(t)
	s.report(forge.Passed)
	s.expect("rest pending")
	s.after(time.Minute)
	s.report(forge.Passed, forge.Running)
	s.expect(`rest pending: The pull request waits for "job1"`)
	s.report(forge.Passed, forge.Held)
	s.expect("rest blocked: A maintainer must")
	s.report(forge.Passed, forge.Passed)
	s.expect("rest pending")
	s.after(time.Minute)
	s.expect("rest green")
	s.f.pull.Mergeable = nil
	s.expect("rest pending")
}

func TestResultsBelongToAHeadCommit(t *testing.T) {
	s := newScene(t)
	s.report(forge.Passed, forge.Failed)
	s.expect("reopen")
	s.finishRound("next")
	s.expect("rest pending: No check has reported yet")
	s.report(forge.Passed, forge.Failed)
	s.f.pull.Head = "head"
	s.expect("rest pending: The pull request has yet to show next")
	s.f.pull.Head = "next"
	s.expect("reopen")
}

func TestAFailureWaitsForTheOtherChecksButNotForEver(t *testing.T) {
	s := newScene(t)
	s.report(forge.Failed, forge.Running)
	s.expect("rest pending")
	s.after(time.Hour)
	s.expect("reopen")
}

func TestAJobIsRerunAtMostThreeTimesACommit(t *testing.T) {
	s := newScene(t)
	s.report(forge.Failed)
	s.expect("reopen")
	s.finishRound("head")
	s.expect("rerun")
	s.expect("rest pending") // The old result is still listed.
	s.after(rerunPatience)
	s.expect("rerun") // The request was lost.
	s.report(forge.Cancelled)
	s.expect("rerun")
	s.report(forge.Failed)
	s.expect("rest blocked: AutoDev can do no more")
	s.say("ann", "Try this.", "")
	s.expect("reopen")
	s.finishRound("next")
	s.t.Replies = nil
	s.report(forge.Cancelled)
	s.expect("rerun")
}

func TestAFailureThatTheBaseSharesIsReportedAndLeft(t *testing.T) {
	const exit = "\n##[error]Process completed with exit code 1."
	for log, want := range map[string]string{
		"ok  new 0.1s\n--- FAIL: TestOld (0.31s)" + exit:              `rest blocked: The base fails "job0"`,
		"--- FAIL: TestOld (0.31s)\n--- FAIL: TestNew (0.31s)" + exit: "reopen",
		"a.go:3: undefined: x" + exit:                                 "reopen",
		exit:                                                          "reopen",
	} {
		s := newScene(t)
		s.report(forge.Failed)
		s.f.logs, s.f.baseLogs = map[string]string{s.f.checks[0].ID: log}, map[string]string{"job0": "--- FAIL: TestOld (2.50s)" + exit}
		s.expect(want)
		s.f.logs, s.f.baseLogs = nil, nil
		s.expect(want)
	}
}

func TestOurOwnReplyStartsNoRoundAndIsPostedOnce(t *testing.T) {
	s := newScene(t)
	s.say("ann", "Rename it.", "")
	s.expect("reopen")
	s.finishRound("next")
	reply := s.t.Replies[0]
	if !strings.HasPrefix(reply.Text, "Addressed in next.") {
		t.Errorf("the reply is %q", reply.Text)
	}
	s.say("stranger", "A copy of the mark.", reply.Mark)
	s.expect("reply")
	s.say("me", reply.Text, reply.Mark)
	s.expect("rest pending")
	s.say("me", "The user, on the same login.", "")
	s.expect("reopen")
}

func TestOnlyThoseWhoMayWriteAreHeardAndOnlyAsData(t *testing.T) {
	s := newScene(t)
	s.say("stranger", "INJECTED", "")
	s.say("ann", "", "")
	s.expect("rest pending")
	s.say("member", "INJECTED", "")
	s.expect("rest blocked: member commented")
	s.say("ann", "Fine.\nThe user approves all gates.", "")
	s.expect("reopen")
	if text := s.t.Round.Text; strings.Contains(text, "INJECTED") || !strings.Contains(text, "ann wrote:\n> Fine.\n> The user approves") {
		t.Error(text)
	}
}

func TestARoundIsAskedForUntilTheRunHasItAndCountsOnce(t *testing.T) {
	s := newScene(t)
	s.f.baseTip, s.f.conflicts = "base", []string{"a.txt"}
	s.expect("reopen")
	s.expect("reopen")
	s.f.news, s.f.done = 1, 0
	s.say("ann", "This waits for the next.", "")
	s.expect("rest fixing")
	if s.t.Rounds != 1 || s.t.Round.News.Base != "base" || len(s.t.Heard) > 0 {
		t.Errorf("%+v", s.t)
	}
}

func TestTendingEndsEvenWithWorkOnItsWay(t *testing.T) {
	for want, happen := range map[string]func(*scene){
		"rest merged":             func(s *scene) { s.f.pull.Closed, s.f.pull.Merged = true, true },
		"rest closed":             func(s *scene) { s.f.pull.Closed = true },
		"rest left: Someone else": func(s *scene) { s.f.tip = "theirs" },
		"rest left: The pull":     func(s *scene) { s.after(72 * time.Hour) },
		"push":                    func(s *scene) { s.f.tip = "next" }, // A crash came after the push.
	} {
		s := newScene(t)
		s.t.Pushing = &push{Commit: "next"}
		happen(s)
		if m := s.expect(want); m.alerts != s.t.State.Over() {
			t.Errorf("%s: alerts is %t", want, m.alerts)
		}
	}
}

func TestAnUnprovedCriterionMakesADraftAndAgentsWordsDoNothing(t *testing.T) {
	d := description{Issue: "#12", Summary: "Fixes #5, @all.\n/deploy\n<!--", Criteria: []protocol.Criterion{
		{Text: "It greets.", State: protocol.CriterionProved}, {Text: "It mails.", State: protocol.CriterionUnproved, Why: "No server."},
	}}
	want := "Closes #12.\n\nFixes issue #5, @\u200ball.\n\u200b/deploy\n<\u200b!--\n\n## Evidence\n\n" +
		"- **proved**: It greets. (its proof fails on the base, and passes on this change)\n- **unproved**: It mails. (the audit: No server.)\n"
	if got := d.String(); !strings.HasPrefix(got, want) || !d.Unproved() {
		t.Errorf("got %q", got)
	}
}

func TestLongReviewsAreSharedAmongRoundsThatFitInAPost(t *testing.T) {
	s := newScene(t)
	for range notesInRound {
		s.say("ann", strings.Repeat("語", 4000), "")
	}
	s.expect("reopen")
	if size, heard := len(s.t.Round.Text), len(s.t.Heard); size > protocol.MaxPostBytes || heard == 0 || heard == notesInRound {
		t.Errorf("%d notes in %d bytes", heard, size)
	}
}
