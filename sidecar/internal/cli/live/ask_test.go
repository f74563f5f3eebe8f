package live

import (
	"io"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger/ledgertest"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

var (
	ownGate    = protocol.Need{ID: "g1", Digest: "1", Kind: protocol.NeedGate, Seq: 1, Action: "make own"}
	escalation = protocol.Need{ID: "e1", Digest: "2", Kind: protocol.NeedGate, Class: "C1", Action: "make first"}
	another    = protocol.Need{ID: "e2", Digest: "3", Kind: protocol.NeedGate, Class: "C1", Action: "make second"}
)

// watching has shown the post of ownGate.
func watching(t *testing.T) *Watcher {
	run := runs.Current(project.Project{Root: t.TempDir(), Dir: t.TempDir()})
	ledgertest.Store(t, run, protocol.Post{From: "builder", Kind: protocol.Gate, Action: ownGate.Action})
	return &Watcher{
		run: &control.Run{Run: run}, post: 1, draft: newDraft(),
		display: &display{printer: render.NewPrinter(io.Discard), screen: &screen{out: io.Discard}},
	}
}

func (w *Watcher) see(needs ...protocol.Need) {
	before := w.view.NeedsYou
	w.view.NeedsYou = needs
	w.showNeeds(before)
}

// wantPrinted has a text for each block that was printed since it was last called.
func wantPrinted(t *testing.T, w *Watcher, texts ...string) {
	t.Helper()
	blocks := w.display.screen.lines
	w.display.screen.lines = nil
	if len(blocks) != len(texts) {
		t.Fatalf("it printed %q, want %q", blocks, texts)
	}
	for i, text := range texts {
		if !strings.Contains(blocks[i], text) {
			t.Errorf("it printed %q, want %q", blocks[i], text)
		}
	}
}

func TestANeedThatNoPostHoldsIsPrintedOnceUnlessItChanges(t *testing.T) {
	w := watching(t)
	edits := protocol.Need{ID: "confirm", Kind: protocol.NeedConfirm, Text: "goal.md"}
	w.see(ownGate, escalation, edits)
	wantPrinted(t, w, "make first", "goal.md")
	w.see(ownGate, escalation, edits)
	wantPrinted(t, w)
	edits.Text = "config.json"
	w.see(escalation, another, edits)
	wantPrinted(t, w, "make second", "config.json")
}

func TestAPromptOpensRightBelowWhatItAsksAbout(t *testing.T) {
	w := watching(t)
	ask := func(need protocol.Need, reprinted ...string) {
		t.Helper()
		if err := w.ask(need); err != nil {
			t.Fatal(err)
		}
		wantPrinted(t, w, reprinted...)
	}
	ask(ownGate)
	w.see(escalation, another)
	wantPrinted(t, w, "make first", "make second")
	ask(another)
	ask(escalation, "make first")
	ask(ownGate, "make own")
	ask(escalation, "make first")

	w.posts = []protocol.Post{{Seq: 2, From: "builder", Text: "Meanwhile."}}
	w.showPosts(2)
	wantPrinted(t, w, "Meanwhile.")
	w.dropPrompt()
	ask(escalation, "make first")
}
