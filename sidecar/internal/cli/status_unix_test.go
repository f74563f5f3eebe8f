//go:build unix

package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

func TestAFileNameInAGatesFactsNeverReachesTheLeftEdge(t *testing.T) {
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
		a := &app{stdout: terminal, stderr: io.Discard, printer: render.NewPrinter(terminal)}
		a.print(a.printer.FormatNeed(protocol.Need{ID: "g1", Kind: protocol.NeedGate, Action: "make", Edited: []string{strings.Repeat("forged ", 20)}}))
	}()
	shown, _ := io.ReadAll(screen) // A terminal that is closed ends in an error.
	if text := render.Safe(string(shown)); !strings.Contains(text, "\n  forged") || strings.Contains(text, "\nforged") {
		t.Errorf("it shows:\n%s", text)
	}
}
