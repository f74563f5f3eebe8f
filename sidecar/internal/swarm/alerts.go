package swarm

import (
	"fmt"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/plan"
	"autodev/sidecar/internal/words"
)

// alerts tells the user, once each, of what waits for them while the swarm goes on.
type alerts struct {
	link *host.Link
	told sync.Map
	// old holds the escalations that were open when the host started.
	old map[string]bool
}

// firstToTell is true once for each thing that waits for the user, which is known by the command that answers it.
func (a *alerts) firstToTell(next string) bool {
	_, told := a.told.LoadOrStore(next, true)
	return !told || a.link.Alert == nil
}

// escalations tells of those that were made since the host started.
func (a *alerts) escalations() {
	for _, e := range a.link.Plan().Escalations() {
		if next := plan.Remedy(e); !a.old[e.ID] && a.firstToTell(next) {
			text := fmt.Sprintf("%s %s: %s", e.ID, e.Class, words.Line(e.Text))
			if e.Action != "" {
				text += " Action: " + words.Line(e.Action)
			}
			if e.Task != "" {
				text = e.Task + ": " + text
			}
			a.link.Tell(protocol.Alert{Kind: protocol.AlertQuestion, Status: protocol.Running, Text: text, Options: e.Options, Next: next})
		}
	}
}
