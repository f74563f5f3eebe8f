package live

import (
	"math/rand/v2"
	"strings"
	"testing"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

var tab = uv.KeyPressEvent{Code: uv.KeyTab}

// typist is a watcher with no run, so nothing that it is given may be sent.
type typist struct {
	*Watcher
	t *testing.T
}

func newTypist(t *testing.T) typist {
	return typist{&Watcher{display: &display{printer: render.NewPrinter(nil), keys: make(chan uv.Event)}, draft: newDraft()}, t}
}

func keysOf(text string) (keys []uv.Event) {
	for _, r := range text {
		keys = append(keys, uv.KeyPressEvent{Code: r, Text: string(r)})
	}
	return keys
}

func (u typist) hit(keys ...uv.Event) {
	for _, key := range keys {
		if err := u.press(u.t.Context(), key); err != nil {
			u.t.Fatal(err)
		}
	}
}

func (u typist) wait(frames int) {
	for range frames {
		u.tick()
	}
}

func (u typist) gate() {
	u.dropPrompt()
	u.prompt = newPrompt(protocol.Need{ID: "g1", Kind: protocol.NeedGate, Action: "git push"})
}

func (u typist) want(draft, reply string) {
	u.t.Helper()
	if u.draft.text() != draft || u.prompt.reply.text() != reply {
		u.t.Errorf("the message is %q and the reply %q, want %q and %q", u.draft.text(), u.prompt.reply.text(), draft, reply)
	}
}

func TestMessageThatIsBegunKeepsTheKeyboardUntilTab(t *testing.T) {
	u := newTypist(t)
	u.hit(keysOf("x")...)
	u.gate()
	u.wait(10 * readingFrames)
	u.hit(uv.KeyPressEvent{Code: uv.KeyBackspace})
	u.wait(10 * readingFrames)
	u.hit(keysOf("y")...)
	u.want("y", "")
	u.hit(tab)
	u.hit(keysOf("n")...)
	u.want("y", "n")
	u.hit(tab)
	u.wait(10 * readingFrames)
	u.hit(keysOf("es")...)
	u.want("yes", "n")
}

func TestKeysOnTheirWayNeverReachANewPrompt(t *testing.T) {
	u := newTypist(t)
	u.wait(10 * readingFrames)
	u.gate()
	u.wait(readingFrames - 1)
	u.hit(tab, enter)
	u.wait(readingFrames - 1)
	u.hit(keysOf("y")...)
	u.want("y", "")
}

func TestReplyToAPromptThatIsGoneAnswersNoOther(t *testing.T) {
	for typed, kept := range map[string]string{"y": "", "n not to ": "n not to "} {
		u := newTypist(t)
		u.gate()
		u.wait(readingFrames)
		u.hit(keysOf(typed)...)
		u.want("", strings.TrimSpace(typed))
		u.gate()
		u.hit(keysOf("main")...)
		u.want(kept+"main", "")
	}
}

func TestLineThatAGateCouldNotReadGoesWithTabToTheMessage(t *testing.T) {
	u := newTypist(t)
	u.gate()
	u.wait(readingFrames)
	u.hit(append(keysOf("which branch?"), enter)...)
	u.want("", "which branch?")
	u.hit(tab)
	u.want("which branch?", "")
	u.hit(tab)
	u.hit(append(keysOf("y"), tab)...)
	u.want("which branch?", "y")
}

func TestEndedRunWaitsOnlyWhileAMessageIsBeingTyped(t *testing.T) {
	u := newTypist(t)
	before := u.isWriting()
	u.hit(keysOf("rm")...)
	during := u.isWriting()
	if u.wait(lingerFrames); before || !during || u.isWriting() {
		t.Errorf("it waits before a key: %v, after one: %v, long after: %v", before, during, u.isWriting())
	}
}

func TestPasteKeepsItsLinesAndSendsNothing(t *testing.T) {
	u := newTypist(t)
	u.hit(uv.PasteEvent{Content: "make:\r\n\tgo \x1b[2Jbuild\ry\n"})
	if got, row := u.draft.text(), u.draft.row(80); got != "make:\n\tgo [2Jbuild\ny" || !strings.Contains(row, "make:⏎⇥go") {
		t.Errorf("got %q, drawn as %q", got, row)
	}
}

func TestLineFitsAndShowsItsCursorWhateverIsTypedAtAnyWidth(t *testing.T) {
	keys := append(keysOf("ab 字😀"), uv.PasteEvent{Content: "one two\n三四五六七八"},
		uv.KeyPressEvent{Code: uv.KeyBackspace}, uv.KeyPressEvent{Code: uv.KeyDelete}, uv.KeyPressEvent{Code: uv.KeyLeft},
		uv.KeyPressEvent{Code: uv.KeyRight}, uv.KeyPressEvent{Code: uv.KeyHome}, uv.KeyPressEvent{Code: uv.KeyEnd},
		uv.KeyPressEvent{Code: 'w', Mod: uv.ModCtrl}, uv.KeyPressEvent{Code: 'k', Mod: uv.ModCtrl}, uv.KeyPressEvent{Code: 'u', Mod: uv.ModCtrl},
		uv.KeyPressEvent{Code: 'd', Mod: uv.ModAlt}, uv.KeyPressEvent{Code: 'b', Mod: uv.ModAlt}, uv.KeyPressEvent{Code: uv.KeyUp})
	random, l := rand.New(rand.NewPCG(1, 1)), newDraft()
	for range 3000 {
		l.edit(keys[random.IntN(len(keys))])
		width := 10 + random.IntN(30)
		row := l.row(width)
		before, _, hasCursor := strings.Cut(row, "\x1b[7m")
		if !hasCursor || ansi.StringWidth(before) >= width-2 || ansi.StringWidth(row) >= width {
			t.Fatalf("%q in %d columns is drawn as %q", l.text(), width, row)
		}
	}
}

func TestOptionIsChosenByArrowOrNumberAndAnyOtherAnswerIsAsTyped(t *testing.T) {
	down, up := uv.KeyPressEvent{Code: uv.KeyDown}, uv.KeyPressEvent{Code: uv.KeyUp}
	names, counts := []string{"Tabs", "Spaces"}, []string{"2", "4"}
	for _, c := range []struct {
		options []string
		keys    []uv.Event
		want    string
	}{
		{names, nil, ""},
		{names, []uv.Event{down, down, down}, "Tabs"},
		{names, []uv.Event{up}, "Spaces"},
		{names, keysOf("2"), "Spaces"},
		{names, keysOf("2 spaces"), "2 spaces"},
		{names, append(keysOf("Both"), down), "Both"},
		{counts, keysOf("2"), "2"},
		{counts, keysOf("1"), "1"},
	} {
		p := newPrompt(protocol.Need{ID: "q1", Kind: protocol.NeedQuestion, Options: c.options})
		for _, key := range c.keys {
			p.press(key)
		}
		if got, answered := p.press(enter); got.Text != c.want || answered != (c.want != "") {
			t.Errorf("%v of %q gave %q, want %q", c.keys, c.options, got.Text, c.want)
		}
	}
}
