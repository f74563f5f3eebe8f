package render

import (
	"fmt"
	"strings"

	"autodev/shared/protocol"
)

// FormatEvent is an event as its time, its author and what happened. Further
// lines of its text stand behind a gutter.
func (p *Printer) FormatEvent(event protocol.Event) string {
	parts := []string{Faint(clock(event.TS))}
	if event.From != "" {
		parts = append(parts, p.Author(event.From))
	}
	label, text := eventLabel(event), strings.TrimSpace(Safe(event.Text))
	if event.Type == protocol.EventThinking {
		text = Faint(text)
	}
	if event.Usage != (protocol.Usage{}) {
		text = strings.TrimSpace(text + " " + Faint("("+Usage(event.Usage)+")"))
	}
	if text != "" {
		label += ": " + text
	}
	return p.Hang("", Faint("  │")+" ", strings.Join(append(parts, label), " "))
}

func eventLabel(event protocol.Event) string {
	switch event.Type {
	case protocol.EventTurnStart:
		return Strong("takes the turn")
	case protocol.EventTurnEnd:
		return "ends the turn"
	case protocol.EventThinking:
		return Faint("thinks")
	case protocol.EventMessage:
		return "says"
	case protocol.EventTool:
		return "uses " + Line(event.Tool)
	case protocol.EventUsage:
		return Faint("so far")
	case protocol.EventPost:
		return Good(fmt.Sprintf("posts #%d", event.Post))
	case protocol.EventCheckStart:
		return "check starts"
	case protocol.EventCheckEnd:
		return "check ends"
	case protocol.EventStatus:
		return Strong("status " + Line(string(event.Status)))
	case protocol.EventWarning:
		return Urgent("warning")
	default:
		return Line(string(event.Type))
	}
}
