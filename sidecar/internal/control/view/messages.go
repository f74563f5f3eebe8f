package view

import (
	"cmp"
	"fmt"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// SendNowCommand sends the queued messages now.
const SendNowCommand = "autodev send --now"

// How a message on the thread is marked.
var (
	Read   = protocol.Sign{Label: "read", Tone: protocol.ToneFaint, Icon: "check", Glyph: "✓"}
	Unread = protocol.Sign{Label: "not read yet", Icon: "clockface", Glyph: "…"}
)

// MessageRows are the run's queued messages.
func MessageRows(run protocol.RunView) (rows []protocol.MessageRow) {
	for _, message := range run.Queued {
		row := protocol.MessageRow{QueuedMessage: message, Sign: protocol.Sign{Label: "queued", Icon: "clockface", Glyph: "…"}}
		if isWorking(run) {
			row.When = WhenRead(message.Reach)
			row.SendNow = when(!message.Now, new(sending(protocol.MethodSendNow, protocol.SendNowParams{ID: message.ID}, sendingNow(run.AddedID))))
		}
		rows = append(rows, row)
	}
	return rows
}

func sendingNow(addedID string) protocol.Action {
	return protocol.Action{
		Name: "sendNow", Label: "Send now", Icon: "zap", Command: words.OnRun(SendNowCommand, addedID),
		Hint: "End the turn under way, keep its files, and start the next with this message",
	}
}

// Stored tells the sender that their request has been taken.
func Stored(request protocol.Request) string {
	switch request.Kind {
	case protocol.RequestApprove:
		return "Approved " + request.Item + "."
	case protocol.RequestDeny:
		return "Denied " + request.Item + "."
	case protocol.RequestMessage:
		return "Message queued."
	}
	return fmt.Sprintf("Recorded your %s for %s.", request.Kind, request.Item)
}

// WhenRead tells the sender when a live run reads their request.
func WhenRead(reach protocol.Reach) string {
	switch reach.Reaches {
	case protocol.AtToolCall:
		return reach.Reader + " reads it at its next tool call."
	case protocol.AtOnce:
		return "The next turn starts with it now; the files are kept."
	}
	return cmp.Or(reach.Waits, "The run reads it before its next turn.")
}

// readSigns is absent once a swarm's lead has moved, as it then reads a thread on another machine.
func readSigns(run protocol.RunView) *protocol.ReadSigns {
	return when(!run.Swarm.LeadHasMoved(), &protocol.ReadSigns{Read: Read, Unread: Unread})
}
