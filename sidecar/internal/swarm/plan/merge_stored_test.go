package plan_test

import (
	"cmp"
	"encoding/json"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

// x is parked, y is taken up and stays in hand when x is freed, and the log ends with x about to land.
const logOfOneMergeAtATime = `
{"from": "lead", "merge": "x"}
{"from": "lead", "merge": "y"}
{"from": "lead", "merge": "z"}
{"from": "lead", "mergeStep": {"try": 1, "stage": "build", "outcome": "stuck"}}
{"from": "user", "answer": {"id": "e1", "text": "Go on."}}
{"from": "lead", "mergeStep": {"try": 2, "stage": "build", "outcome": "passed", "base": "b", "result": "b+y"}}
{"from": "lead", "mergeStep": {"try": 2, "stage": "checks", "outcome": "passed"}}
{"from": "lead", "mergeStep": {"try": 2, "stage": "review", "outcome": "passed", "reviewer": "codex"}}
{"from": "lead", "mergeStep": {"try": 2, "stage": "land", "outcome": "passed"}}
{"from": "lead", "mergeStep": {"try": 3, "stage": "build", "outcome": "passed", "base": "b+y", "result": "b+y+x"}}
{"from": "lead", "mergeStep": {"try": 3, "stage": "checks", "outcome": "passed"}}
{"from": "lead", "mergeStep": {"try": 3, "stage": "review", "outcome": "passed", "reviewer": "codex"}}
`

func TestStoredStepsThatNameNoTaskAreReadAsTheyWereMeant(t *testing.T) {
	s := &script{now: dawn}
	for _, line := range []string{
		`config {"shareLeadAccount": true}`, "accounts a",
		`lead: plan {"tasks": [{"id": "x", "brief": "X"}, {"id": "y", "brief": "Y"}, {"id": "z", "brief": "Z"}]}`, `each x,y,z %: done "c1"`,
	} {
		if err := cmp.Or(s.play(line), s.settle()); err != nil {
			t.Fatal(err)
		}
	}
	for stored := json.NewDecoder(strings.NewReader(logOfOneMergeAtATime)); stored.More(); {
		act := protocol.Act{Seq: s.Seq + 1}
		if err := stored.Decode(&act); err != nil {
			t.Fatal(err)
		}
		s.Apply(act)
	}
	got := s.query("lanes") + "; " + s.query("merges") + "; " + s.Task("y").Result
	if want := "x merging, y merged, z merging; stack x, build z; b+y"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
