//go:build unix

package cli

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
)

// onNarrowTerminal is what say shows on one of 40 columns.
func onNarrowTerminal(t *testing.T, say func(*app)) string {
	t.Helper()
	screen, terminal, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer screen.Close()
	if err := pty.Setsize(terminal, &pty.Winsize{Rows: 24, Cols: 40}); err != nil {
		t.Fatal(err)
	}
	go func() {
		defer terminal.Close()
		say(&app{stdout: terminal, stderr: io.Discard, printer: render.NewPrinter(terminal)})
	}()
	shown, _ := io.ReadAll(screen) // A terminal that is closed ends in an error.
	return render.Safe(string(shown))
}

func TestAFileNameInAGatesFactsNeverReachesTheLeftEdge(t *testing.T) {
	text := onNarrowTerminal(t, func(a *app) {
		a.print(a.printer.FormatNeed(protocol.Need{ID: "g1", Kind: protocol.NeedGate, Action: "make", Edited: []string{strings.Repeat("forged ", 20)}}))
	})
	if !strings.Contains(text, "\n  forged") || strings.Contains(text, "\nforged") {
		t.Errorf("it shows:\n%s", text)
	}
}

func TestWrappedTextNeverBeginsWhereOurLinesDo(t *testing.T) {
	forged := strings.Repeat("forged ", 20)
	criteria := []protocol.Criterion{{ID: "c1", State: protocol.CriterionOpen, Text: forged}}
	answer := protocol.Receipt{Request: protocol.Request{Kind: protocol.RequestAnswer, Item: "q1", Text: forged}}
	for indent, say := range map[int]func(*app){
		0:                 func(a *app) { a.saySections(view.Received(answer, "")) },
		2:                 func(a *app) { a.saySections(view.Proofs(protocol.Proofs{Criteria: criteria})) },
		render.LabelWidth: func(a *app) { a.sayRows(view.Progress(protocol.RunView{Criteria: criteria}, time.Now())) },
	} {
		if text := onNarrowTerminal(t, say); text == "" || strings.Contains(text, "\n"+strings.Repeat(" ", indent)+"forged") {
			t.Errorf("it shows:\n%s", text)
		}
	}
}

func TestTheFixOfALiveTestCanBeCopied(t *testing.T) {
	const fix = "CODEX_HOME=/home/somebody/.codex-at-work codex login"
	diagnosis := protocol.Diagnosis{Live: []protocol.LiveTest{{Account: "work", Fix: fix}}}
	if text := onNarrowTerminal(t, func(a *app) { a.saySections(view.Diagnosis(diagnosis)) }); !strings.Contains(text, fix) {
		t.Errorf("it shows:\n%s", text)
	}
}
