package swarm

import (
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

func (h *host) alert(kind protocol.AlertKind, text, next string) {
	if h.Alert != nil {
		h.Alert(protocol.Alert{Kind: kind, Status: protocol.Running, Text: text, Next: next})
	}
}

// firstToTell is true once for each thing that waits for the user, which is known by the command that answers it.
func (h *host) firstToTell(next string) bool {
	_, told := h.told.LoadOrStore(next, true)
	return !told || h.Alert == nil
}

// alertEscalations tells of those that were made since the host joined.
func (h *host) alertEscalations() {
	for _, e := range read(h, (*plan.State).Escalations) {
		if next := plan.Remedy(e); !h.inherited[e.ID] && h.firstToTell(next) {
			text := fmt.Sprintf("%s %s: %s", e.ID, e.Class, words.Line(e.Text))
			if e.Action != "" {
				text += " Action: " + words.Line(e.Action)
			}
			if e.Task != "" {
				text = e.Task + ": " + text
			}
			h.alert(protocol.AlertQuestion, text, next)
		}
	}
}
