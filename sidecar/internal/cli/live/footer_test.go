package live

import (
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

var enter = uv.KeyPressEvent{Code: uv.KeyEnter}

func reply(kind protocol.NeedKind, text string) (protocol.Request, bool) {
	p := newPrompt(protocol.Need{ID: "x1", Kind: kind})
	for _, r := range text {
		p.press(uv.KeyPressEvent{Code: r, Text: string(r)})
	}
	return p.press(enter)
}

func TestOnlyAPlainYesApproves(t *testing.T) {
	for _, text := range []string{"", "  ", "ok", "yesterday", "yes, but not to main", "always ask", "keep"} {
		if request, answered := reply(protocol.NeedGate, text); answered {
			t.Errorf("%q gave %+v, want no answer", text, request)
		}
	}
	for text, want := range map[string]protocol.Request{
		"y":           {Kind: protocol.RequestApprove, Item: "x1"},
		" YES ":       {Kind: protocol.RequestApprove, Item: "x1"},
		"always":      {Kind: protocol.RequestApprove, Item: "x1", ForRun: true},
		"n":           {Kind: protocol.RequestDeny, Item: "x1"},
		"No, not yet": {Kind: protocol.RequestDeny, Item: "x1", Text: "not yet"},
	} {
		if got, answered := reply(protocol.NeedGate, text); !answered || got != want {
			t.Errorf("%q gave %+v, want %+v", text, got, want)
		}
	}
}

func TestKeepApprovesAGrant(t *testing.T) {
	got, answered := newPrompt(protocol.Need{ID: "g1", Kind: protocol.NeedGate, Action: "allow port 5432"}).read("keep")
	if !answered || got != (protocol.Request{Kind: protocol.RequestApprove, Item: "g1", Keep: true}) {
		t.Errorf("got %+v", got)
	}
}

func TestAQuestionTakesAnyTextButNone(t *testing.T) {
	if got, answered := reply(protocol.NeedQuestion, "y"); !answered || got.Kind != protocol.RequestAnswer || got.Text != "y" {
		t.Errorf("got %+v, want the answer y", got)
	}
	if _, answered := reply(protocol.NeedQuestion, " "); answered {
		t.Error("a blank line answered the question")
	}
}

func TestAPastedNewlineAnswersNothing(t *testing.T) {
	if _, answered := newPrompt(protocol.Need{Kind: protocol.NeedGate}).press(uv.PasteEvent{Content: "y\n"}); answered {
		t.Error("a paste approved the gate")
	}
}

func TestFooterShowsTheTurnAndCountsItsSpendOnce(t *testing.T) {
	now := time.Unix(10_000, 0)
	view := protocol.RunView{
		Began: protocol.At(now.Add(-9 * time.Hour)), // the pause since then was not spent
		Spend: protocol.Spend{Turns: 2, Seconds: 258, Usage: protocol.Usage{InputTokens: 10_000, CostUSD: 1}},
		Speaking: &protocol.Speaking{
			Launch: protocol.Launch{Name: "builder", Provider: protocol.Claude, Model: "opus"}, Since: protocol.At(now.Add(-42 * time.Second)),
		},
	}
	var at activity
	at.hear(protocol.Event{Type: protocol.EventUsage, Usage: protocol.Usage{OutputTokens: 100}})
	at.hear(protocol.Event{Type: protocol.EventUsage, Usage: protocol.Usage{OutputTokens: 500, CostUSD: 0.25}})
	at.hear(protocol.Event{Type: protocol.EventTool, Tool: "Bash", Text: "go test\n\x1b[2J./..."})
	got := ansi.Strip(strings.Join(append(working(render.NewPrinter(nil), view, at, now), totals(view, at, now, "hint", 80)), "\n"))
	if want := "builder claude · opus · 42s\n  Bash go test ./...\n  3 turns · 5m00s · 10.5k tokens, est. $1.25 · hint"; !strings.HasSuffix(got, want) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if narrow := totals(view, at, now, "hint", 42); strings.Contains(narrow, "hint") {
		t.Errorf("the hint stayed in %q", narrow)
	}
}

func TestAWaitCountsDown(t *testing.T) {
	now := time.Unix(10_000, 0)
	view := protocol.RunView{Status: protocol.Waiting, Alive: true, Until: protocol.At(now.Add(89500 * time.Millisecond))}
	if got := ansi.Strip(working(render.NewPrinter(nil), view, activity{}, now)[0]); !strings.HasSuffix(got, "Waiting 1m30s left") {
		t.Errorf("got %q", got)
	}
}

func TestFooterFitsTheTerminalAndIsDrawnOnlyWhenItChanges(t *testing.T) {
	var out strings.Builder
	s := screen{out: &out, profile: colorprofile.ASCII}
	for range 2 {
		if err := s.draw([]string{"dropped", render.Good("日本語のテキスト"), "last"}, 10, 3); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := ansi.Strip(out.String()), "\r \r日本語の…\r\nlast\r"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if strings.Contains(out.String(), "[32m") {
		t.Errorf("colour reached a terminal that wants none: %q", out.String())
	}
}
