package live

import (
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

// lastRows is what a terminal of 24 rows shows while it asks about a gate.
func lastRows(post protocol.Post) string {
	w := Watcher{display: &display{printer: render.NewPrinter(nil)}, draft: newDraft()}
	w.prompt = newPrompt(protocol.Need{ID: "g1", Kind: protocol.NeedGate, Action: post.Action})
	w.view.Swarm = &protocol.SwarmView{}
	for range 20 {
		w.view.Swarm.Lanes = append(w.view.Swarm.Lanes, protocol.LaneView{Task: "lane", State: protocol.TaskRunning})
	}
	rows := append(strings.Split(w.display.printer.FormatPost(post), "\n"), w.footer()...)
	return ansi.Strip(strings.Join(rows[max(len(rows)-24, 0):], "\n"))
}

func TestBlankSpaceHidesNoPartOfAnActionAtThePrompt(t *testing.T) {
	for blank, want := range map[string]string{
		strings.Repeat("\n", 80):        "ls ⏎ git push --force ⏎ git status\n  The action has 161 lines",
		strings.Repeat(" ", 3000) + ";": "ls ;git push --force ;git status\n  The action has 1 line and 6030 characters",
	} {
		shown := lastRows(protocol.Post{Kind: protocol.Gate, Action: "ls" + blank + "git push --force" + blank + "git status"})
		if _, prompt, _ := strings.Cut(shown, "gate g1?"); !strings.Contains(prompt, want) {
			t.Errorf("the prompt lacks %q:\n%s", want, prompt)
		}
	}
}

func TestWhatAPushSendsIsInSightAtThePrompt(t *testing.T) {
	push := protocol.Push{Remote: "origin"}
	push.CommitCount, push.FileCount, push.Files = 1, 1, []protocol.Change{{Path: "cart.py", Kind: protocol.Added}}
	shown := lastRows(protocol.Post{Kind: protocol.Gate, Action: "git push", Pushes: []protocol.Push{push}})
	if !strings.Contains(shown, "It pushes 1 commit to origin") || !strings.Contains(shown, "cart.py") || strings.Contains(shown, "read all") {
		t.Errorf("got\n%s", shown)
	}
}
