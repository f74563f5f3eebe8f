package prompt

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine/handoff"
)

// Inherited is a handoff, with what its packet holds.
type Inherited struct {
	protocol.AccountHandoff
	handoff.Intent
	Dirty []string
}

// AskForPacket tells an agent to hand off: in mid-turn, or in a turn of its own.
func (t Templates) AskForPacket(h protocol.AccountHandoff, midTurn bool) string {
	return t.Render("write-packet.md", struct {
		protocol.AccountHandoff
		MidTurn bool
	}{h, midTurn})
}

// AskToStop tells an agent whose account is spent, and who has no successor, to end its turn.
func (t Templates) AskToStop(account protocol.Capacity) string { return t.Render("spent.md", account) }

// Successor tells a fresh session what came before it.
func (t Templates) Successor(packets []Inherited, overflowed bool) string {
	return t.Render("successor.md", struct {
		Packets    []Inherited
		Overflowed bool
	}{packets, overflowed})
}
