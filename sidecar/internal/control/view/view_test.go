package view

import (
	"cmp"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
)

func text(all []protocol.Section) string {
	var lines []string
	for _, s := range all {
		lines = append(lines, s.Title)
		for _, line := range append(s.Lines, s.Notes...) {
			lines = append(lines, line.Text)
		}
	}
	return strings.Join(lines, "\n")
}

func TestARunOffersOnlyWhatWouldDoSomething(t *testing.T) {
	gate, escalation := protocol.Need{ID: "g1", Kind: protocol.NeedGate}, protocol.Need{ID: "e1", Kind: protocol.NeedGate, Class: "C1"}
	for want, run := range map[string]protocol.RunView{
		"Running [pause stop]":            {Status: protocol.Running, Alive: true},
		"Pausing [resume stop]":           {Status: protocol.Running, Alive: true, Halting: protocol.Paused},
		"Rate limited [pause stop retry]": {Status: protocol.RateLimited, Alive: true},
		"Stopping []":                     {Status: protocol.Running, Alive: true, Halting: protocol.Idle},
		"Interrupted [start newRun]":      {Status: protocol.Running},
		"Stopped [start newRun]":          {Status: protocol.Idle, Run: "r1"},
		"Gated [newRun]":                  {Status: protocol.Gated, NeedsYou: []protocol.Need{escalation, gate}, Worktree: &protocol.WorktreeView{Merge: "autodev merge"}},
		"Paused [start newRun]":           {Status: protocol.Paused, NeedsYou: []protocol.Need{escalation}},
		"Completed [newRun branch]":       {Status: protocol.Completed},
		"Completed [newRun branch merge]": {Status: protocol.Completed, Worktree: &protocol.WorktreeView{Merge: "autodev merge"}},
		"Completed [stop branch]":         {Status: protocol.Completed, SuspendAt: protocol.At(time.Now())},
	} {
		var offered []string
		for _, action := range Actions(run) {
			if action.Place != "" && action.Name != "phone" { // That one is the machine's.
				offered = append(offered, action.Name)
			}
		}
		if got := fmt.Sprint(Headline(run).Label, " ", offered); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestOnlyALiveRunIsSaidToBeConfined(t *testing.T) {
	for want, run := range map[string]protocol.RunView{"": {}, "Sandbox on": {Alive: true}, "No sandbox": {Alive: true, Unconfined: "You chose that."}} {
		if got := cmp.Or(Run(run, time.Now()).SandboxSign, new(protocol.Sign)).Label; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestConsentHidesNoTerm(t *testing.T) {
	config := protocol.DefaultConfig()
	config.MaxCostUSD, config.SuspendOnCompletion, config.LaneSetup = 5, true, "make deps"
	builder := protocol.Participant{Name: "builder", Provider: protocol.Claude, Model: "opus", Effort: "high", Writes: true, Browser: true}
	shown := text(Confirm(protocol.Proposal{
		Team:    protocol.Team{Goal: "Fix it.", Config: config, Participants: []protocol.Participant{builder}},
		Edits:   []protocol.Edit{{Before: "a\n", After: "b\n"}},
		Earlier: &protocol.RunView{Goal: "The last goal", Status: protocol.Completed},
	}).Sections)
	for _, want := range []string{
		"builder: claude, opus, high effort, edits, uses a browser", "spent $5.00", "this machine is suspended",
		"Is set up by: make deps", "- a\n+ b", "goes to the archive, as with autodev new-run\nThe last goal (completed)",
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("%q is not in:\n%s", want, shown)
		}
	}
}

func TestAKeyThatOverridesALoginIsSaidToPay(t *testing.T) {
	payer := protocol.Payer{Account: protocol.Account{Name: "work", Provider: protocol.Claude, Dir: "/work"}, Keys: []string{"ANTHROPIC_API_KEY"}, KeyOverrides: true}
	lines := payerLines(payer)
	if len(lines) != 1 || lines[0].Tone != protocol.ToneUrgent || !strings.Contains(lines[0].Text, "paid per use through ANTHROPIC_API_KEY, whatever login") {
		t.Errorf("got %v", lines)
	}
}

func TestLanesAreCountedInTheWordsOfTheirRows(t *testing.T) {
	lanes := []protocol.LaneView{{State: protocol.TaskPROpen}, {State: protocol.TaskRunning}, {State: protocol.TaskPROpen}}
	if got, want := LaneTally(lanes, false), "2 PR open, 1 stopped"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAVerdictNamesTheGateThatWasShown(t *testing.T) {
	approve := Card(protocol.Need{ID: "g1", Kind: protocol.NeedGate, Digest: "d"}).Actions[0]
	if want := (protocol.ApproveParams{ItemParams: protocol.ItemParams{ID: "g1", Digest: "d"}}); approve.Params != want {
		t.Errorf("got %+v", approve)
	}
}

func TestAMergeNamesTheBranchAndTheCredentialsThatWerePreviewed(t *testing.T) {
	wanted := protocol.MergeParams{Branch: "autodev/earlier", Allow: []string{"1a"}}
	preview := protocol.MergePreview{Credentials: []protocol.Credential{{ID: "1a"}}}
	Present(wanted, &preview, time.Now())
	if got := preview.Screen.Accept.Params; !reflect.DeepEqual(got, wanted) {
		t.Errorf("got %+v", got)
	}
}
