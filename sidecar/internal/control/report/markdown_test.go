package report

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
)

// wantInOrder fails unless the report has each part after the one before.
func wantInOrder(t *testing.T, summary *Summary, parts ...string) {
	t.Helper()
	text := Markdown(summary.Report, time.UTC)
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or too early, in:\n%s", part, text)
		}
	}
}

func TestCompletedReportLeadsWithChangedTestsAndRisksAndKeepsTheAuditWhole(t *testing.T) {
	failed := protocol.CheckResult{Name: "tests", Problem: "exited with code 1", Tail: "no such flag\n"}
	summary := New(protocol.RunView{
		Run: "r", Status: protocol.Completed, Checks: []protocol.CheckResult{{Name: "tests", Passed: true, Flaky: true}},
		Criteria: []protocol.Criterion{
			{ID: "c1", Text: "It has --json", State: protocol.CriterionProved, Proofs: []protocol.ProofRecord{
				{Run: "sh old.sh", By: protocol.RoleExaminer, Base: failed, Withdrawn: "It misspelt the flag."},
				{Run: "sh new.sh", By: protocol.RoleAudit, Base: failed, Result: &protocol.CheckResult{Passed: true, Tail: "```\nok"}},
			}},
			{ID: "c2", Text: "It deploys", State: protocol.CriterionUnproved, Why: "No credential."},
		},
	})
	for i := range shownChanges + 1 {
		summary.Changes = append(summary.Changes, protocol.FileDiff{Change: protocol.Change{Path: fmt.Sprint("f", 10+i), Kind: protocol.Added}, Added: i, Note: "Is executable"})
	}
	summary.Added, summary.Screenshots = 465, []string{"/run/1.png"}
	summary.AddYardstick(protocol.Yardstick{
		Files:   []protocol.YardstickFile{{Change: protocol.Change{Path: "a.test.js", Kind: protocol.Modified}, Findings: []string{"sums is removed"}}},
		Results: []protocol.CheckResult{failed},
	}, []protocol.Justification{{Path: "a.test.js", Why: "The goal drops sums."}})
	summary.Add(protocol.Post{Seq: 1, From: "builder", Credit: protocol.CreditFiles, Text: "Did:\n* one\n* two"})
	summary.Add(protocol.Post{Seq: 2, From: protocol.Audit, Review: &protocol.Review{Accepted: true}, Text: strings.Repeat("Fine. ", 500) + "\nWarning: it leaks."})

	wantInOrder(t, summary,
		"31 files changed, +465 −0",
		"## The checks pass only with changed tests\n\n- a.test.js was modified, sums is removed. The audit says: The goal drops sums.",
		"## Risks", "The audit mended a proof of c1: It misspelt the flag.", "c2 could be neither run nor judged", `"tests" is flaky`,
		"## The audit accepted the work", "> Warning: it leaks.",
		"**proved** c1: It has --json", "**unproved** c2: It deploys\n  - The audit says: No credential.",
		"`f40` added, +30 −0 · Is executable\n- and 1 more",
		"(work):\n  > Did:  \n  > - one  \n  > - two\n",
		"    ```\n    sh new.sh\n    ```", "On the base it exited with code 1.\n    ```\n    no such flag\n    ```",
		"On the result it passed.\n    ````\n    ```\n    ok\n    ````",
		"`/run/1.png`")
}

func TestStoppedReportGivesCausesBeforeTheGoal(t *testing.T) {
	summary := New(protocol.RunView{Run: "r", Status: protocol.Paused, Checks: []protocol.CheckResult{{Name: "tests", Problem: "exited with code 2", Tail: "FAIL sums"}}})
	add := summary.Journal("api")
	for _, end := range []protocol.TurnEnd{
		{Outcome: protocol.OutcomeFailed, Problem: "Codex exited early, with code 139:\nsegfault"},
		{Outcome: protocol.OutcomePosted},
		{Outcome: protocol.OutcomeFailed, LostTurn: &protocol.LostTurn{Message: "overloaded"}},
		{Outcome: protocol.OutcomeFailed, Problem: "Codex exited early, with code 139:\nsegfault"},
	} {
		add(protocol.Entry{Launch: &protocol.Launch{Name: "builder"}})
		add(protocol.Entry{TurnEnd: &end})
	}
	wantInOrder(t, summary, "## Turns that failed", "overloaded",
		"builder's turn in the lane api failed, 2 times. (Mon 1 Jan 00:00)\n  ```\n  Codex exited early, with code 139:\n  segfault\n  ```", "## Goal", "FAIL sums")
}

func TestDecisionsNameAFailedProofWithoutItsOutput(t *testing.T) {
	summary := New(protocol.RunView{Run: "r", Status: protocol.Paused})
	summary.Add(protocol.Post{
		Seq: 3, From: protocol.System, Review: &protocol.Review{Unmet: []string{"c1"}},
		Text: "Not done: the proof of c1 failed.\n\nc1: It sums\n\n    at main (sum.js:1)",
	})
	text := Markdown(summary.Report, time.UTC)
	if !strings.Contains(text, "(review): Not done: the proof of c1 failed.\n") || strings.Contains(text, "sum.js") {
		t.Errorf("the report is:\n%s", text)
	}
}

func TestAnAddedRunsLossIsBroughtBackFromThatRun(t *testing.T) {
	summary := New(protocol.RunView{Run: "r", AddedID: "k3xq", Began: protocol.At(time.Now())})
	summary.Losses = []protocol.Loss{{Seq: 3}}
	wantInOrder(t, summary, "`autodev restore 3 --ignored --run k3xq` brings it back")
}

func TestAGatesWarningsComeBeforeTheCommandThatApprovesIt(t *testing.T) {
	gate := protocol.Need{ID: "g2", Kind: protocol.NeedGate, From: "builder", Action: "make deploy", Edited: []string{"Makefile"}}
	wantInOrder(t, New(protocol.RunView{Run: "r", NeedsYou: []protocol.Need{gate}}), "make deploy", "read that first: Makefile", "`autodev approve g2`")
}
