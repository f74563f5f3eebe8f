package render

import (
	"strings"

	"autodev/shared/protocol"
)

// handoffLines are the two ends of a handoff, and what became of its packet.
func handoffLines(h protocol.AccountHandoff) []string {
	route := handoffSide(h.From) + " → " + handoffSide(h.To)
	if h.From.Account == h.To.Account {
		route = "a fresh session on " + handoffSide(h.To)
	}
	outcome := Good("✓ packet accepted")
	if !h.Accepted {
		outcome = Bad("✗ packet not accepted")
	}
	if h.IntentMissing {
		outcome += ", " + Urgent("intent missing")
	}
	return []string{route, outcome, Faint(Exact(h.Packet))}
}

// handoffSide reads "@work1 (claude, critical 8%)".
func handoffSide(side protocol.HandoffSide) string {
	about, _, _ := strings.Cut(strings.TrimPrefix(side.Capacity, "capacity="), " @")
	if about == string(protocol.LevelUnknown) {
		about = "capacity unknown"
	}
	if side.Account != string(side.Provider) {
		about = string(side.Provider) + ", " + about
	}
	return Strong("@"+Line(side.Account)) + Faint(" ("+Line(about)+")")
}
