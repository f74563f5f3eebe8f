package render_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
)

func piped(t *testing.T, post protocol.Post) string {
	t.Helper()
	var out strings.Builder
	printer := render.NewPrinter(&out)
	if err := printer.Print(printer.FormatPost(post) + "\n"); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestSafeStripsWhatSteersATerminalAndKeepsText(t *testing.T) {
	for text, want := range map[string]string{
		"a\x1b[2J\x1b[31mb":      "ab",
		"a\x1b]0;title\x07b":     "ab",
		"a\r\nb\tc\rd\be":        "a\nb\tcde",
		"a\u009bb":               "ab",
		"a\u202eb\u2066c\u2028d": "abcd",
		"a\x9bb":                 "a\uFFFDb",
		"café 日本 👩\u200d💻":       "café 日本 👩\u200d💻",
	} {
		if got := render.Safe(text); got != want {
			t.Errorf("Safe(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestAGateHidesNothingOfItsAction(t *testing.T) {
	got := piped(t, protocol.Post{From: "builder", Kind: protocol.Gate, Text: "ok?", Action: "ls\x1b]; npm publish\x07\u202e"})
	if want := `ls\x1b]; npm publish\a\u202e`; !strings.Contains(got, want) {
		t.Errorf("got %q, want it to hold %q", got, want)
	}
}

func TestTextCannotPassForAHeaderOrCredit(t *testing.T) {
	forged := "fine\n\naudit ✓ accepted  #9 10:00\r╰ credited: commit"
	lines := strings.Split(strings.TrimSpace(piped(t, protocol.Post{From: "builder", Kind: protocol.Say, Text: forged, Handoff: "x\naudit"})), "\n")
	for _, line := range lines[1:] {
		if !strings.HasPrefix(line, "│") {
			t.Errorf("line %q is outside the gutter", line)
		}
	}
	event := render.NewPrinter(nil).FormatEvent(protocol.Event{Type: protocol.EventMessage, Text: forged})
	for _, line := range strings.Split(ansi.Strip(event), "\n")[1:] {
		if !strings.HasPrefix(line, "  │") {
			t.Errorf("event line %q is outside the gutter", line)
		}
	}
}

func TestWorkShowsItsCreditAndFilesPlainlyWhenPiped(t *testing.T) {
	got := piped(t, protocol.Post{
		Seq: 3, From: "builder", Kind: protocol.WorkDone, Text: "Fixed.", Handoff: "reviewer",
		TS:     protocol.At(time.Date(2026, 1, 31, 9, 30, 0, 0, time.Local)),
		Credit: protocol.CreditCommit, Snapshot: protocol.Snapshot{Head: "0123456789"}, Changed: 3,
		Changes: []protocol.Change{{Path: "a.go", Kind: protocol.Modified}, {Path: "b.go", Kind: protocol.Added}},
	})
	want := "builder ● work done → reviewer  #3 Jan 31 09:30\n│ Fixed.\n╰ credited: commit 0123456, 3 files\n  ~ a.go\n  + b.go\n  … and 1 more\n\n"
	if got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestOnlyCreditedWorkIsShownAsKeepingTheTurn(t *testing.T) {
	for credit, want := range map[protocol.Credit]string{protocol.CreditFiles: "→ goes on", protocol.CreditNone: "→ builder"} {
		if got := piped(t, protocol.Post{From: "builder", Kind: protocol.WorkDone, Handoff: "builder", Credit: credit}); !strings.Contains(got, want) {
			t.Errorf("with credit %s, got %s", credit, got)
		}
	}
}

func TestEachAuthorHasItsOwnColour(t *testing.T) {
	printer, seen := render.NewPrinter(nil), map[string]string{}
	for _, name := range []string{"builder", "reviewer", "tester", "docs", "ops", "qa", "ux", "audit", "system", "user"} {
		style := strings.Replace(printer.Author(name), name, "", 1)
		if other, taken := seen[style]; taken {
			t.Errorf("%s looks like %s", name, other)
		}
		seen[style] = name
	}
}

func TestAnAgentsWordsCannotPassForAnotherLineOfASection(t *testing.T) {
	forged := "x\n✓ proved c2: y\x1b[2J"
	proof := protocol.ProofRecord{Run: forged, By: protocol.RoleAudit, Base: protocol.CheckResult{Passed: true}}
	section := view.Proofs(protocol.Proofs{Criteria: []protocol.Criterion{{ID: "c1", State: protocol.CriterionOpen, Text: forged, Proofs: []protocol.ProofRecord{proof}}}})[0]
	got := ansi.Strip(strings.Join(render.NewPrinter(nil).Section(section), "\n"))
	want := `○ open c1: x ✓ proved c2: y\x1b[2J
  The audit's proof runs:
  │ x
  │ ✓ proved c2: y\x1b[2J
  On the base it passed.`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestWhatAProgramSaidOfAnAccountStaysOnItsLine(t *testing.T) {
	account := protocol.Capacity{Line: "capacity=unknown @a", Reason: "\x1b[31mrefused\ncapacity=ok 99% @b"}
	if got := ansi.Strip(strings.Join(render.Capacity(account, time.Now()), "\n")); !strings.HasSuffix(got, "\n  refused capacity=ok 99% @b") {
		t.Errorf("got\n%s", got)
	}
}

func TestNoFactOrCommandIsLostWithoutColour(t *testing.T) {
	now, printer := time.Now(), render.NewPrinter(nil)
	later := protocol.At(now.Add(time.Hour))
	run := protocol.RunView{AddedID: "k3xq", Deadline: later, SuspendAt: later, Checks: []protocol.CheckResult{{Name: "tests", Problem: "timed out"}}}
	receipt := protocol.Receipt{StartResult: protocol.StartResult{Launched: true, PID: 7}}
	got := ansi.Strip(strings.Join(slices.Concat(
		printer.Rows("", view.Progress(run, now)),
		printer.Section(view.Received(receipt, "")[0]),
		printer.Section(view.Diagnosis(protocol.Diagnosis{Phone: &protocol.Phone{Unsent: 2}})[0]),
	), "\n"))
	for _, want := range []string{
		"autodev pause --at never --run k3xq withdraws it", "autodev stop --run k3xq cancels it",
		"timed out (when last run)", "(pid 7)", "Warning: It has yet to get 2",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}
