package live

import (
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	uv "github.com/charmbracelet/ultraviolet"
)

// A text input would turn newlines and tabs into spaces, so it holds two of
// Unicode's noncharacters in their place.
const heldNewline, heldTab = "\uFDD0", "\uFDD1"

var (
	toHeld   = strings.NewReplacer("\r\n", heldNewline, "\r", heldNewline, "\n", heldNewline, "\t", heldTab)
	fromHeld = strings.NewReplacer(heldNewline, "\n", heldTab, "\t")
	toSigns  = strings.NewReplacer(heldNewline, "⏎", heldTab, "⇥")
)

// line edits a text in one row of the footer.
type line struct{ input textinput.Model }

func newLine(placeholder string) *line {
	input := textinput.New()
	input.Prompt, input.Placeholder = "› ", placeholder
	input.SetStyles(textinput.Styles{Focused: textinput.StyleState{Placeholder: lipgloss.NewStyle().Faint(true)}})
	input.KeyMap.DeleteWordForward.Unbind() // It panics on the last character.
	input.Focus()
	return &line{input}
}

// edit takes a key or a paste, and reports whether it was Enter.
func (l *line) edit(event uv.Event) (entered bool) {
	switch event := event.(type) {
	case uv.PasteEvent:
		l.insert(event.Content)
	case uv.KeyPressEvent:
		switch {
		case event.MatchString("enter", "ctrl+j"):
			return true
		case event.MatchString("alt+enter"):
			l.insert("\n")
		default:
			l.input, _ = l.input.Update(tea.KeyPressMsg(event))
		}
	}
	return false
}

func (l *line) insert(text string) {
	l.input, _ = l.input.Update(tea.PasteMsg{Content: toHeld.Replace(text)})
}

// text is what has been typed, less the blank space around it.
func (l *line) text() string { return strings.TrimSpace(fromHeld.Replace(l.input.Value())) }

func (l *line) set(text string) {
	l.input.Reset()
	l.insert(text)
}

// extend puts another line's text, as it stands, after its own.
func (l *line) extend(other *line) {
	l.set(strings.TrimLeft(l.text()+" "+other.input.Value(), " "))
}

// row is the part of the text that is near the cursor.
func (l *line) row(width int) string {
	const margins = 5 // the prompt, a cursor on a wide character, and the last column
	l.input.SetWidth(max(width-margins, 1))
	// The input works out what is in sight only when the cursor leaves it, which misses a resize.
	at := l.input.Position()
	l.input.CursorStart()
	l.input.CursorEnd()
	l.input.SetCursor(at)
	return toSigns.Replace(l.input.View())
}
