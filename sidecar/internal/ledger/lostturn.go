package ledger

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
)

// CloseLostTurn ends the turn that a dead daemon left open, if there is one,
// and its agent, before another can start.
func (l *Ledger) CloseLostTurn() error {
	turn := l.State.Turn
	if turn == nil {
		return nil
	}
	proc.EndTree(turn.Agent)
	end := protocol.TurnEnd{Outcome: protocol.OutcomePosted}
	if !turn.Posted {
		end.Outcome = protocol.OutcomeLost
		l.Feed.Emit(protocol.Event{
			Type: protocol.EventWarning,
			Text: turn.Name + "'s turn was cut short when the daemon died; the files it changed are kept.",
		})
	}
	return l.Record(protocol.Entry{TurnEnd: &end})
}
