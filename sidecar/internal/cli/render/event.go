package render

import (
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

// FormatEvent is an event as its time, its author and what happened. Further
// lines of its text stand behind a gutter.
func (p *Printer) FormatEvent(event protocol.Event) string {
	parts := []string{Faint(clock(event.TS))}
	if event.From != "" {
		parts = append(parts, p.Author(event.From))
	}
	sign := view.Event(event)
	label, text := Toned(sign.Tone, Line(sign.Label)), strings.TrimSpace(Safe(event.Text))
	if event.Type == protocol.EventThinking {
		text = Faint(text)
	}
	if event.Usage != (protocol.Usage{}) {
		text = strings.TrimSpace(text + " " + Faint("("+view.Usage(event.Usage)+")"))
	}
	if text != "" {
		label += ": " + text
	}
	return p.Hang("", Faint("  │")+" ", strings.Join(append(parts, label), " "))
}
