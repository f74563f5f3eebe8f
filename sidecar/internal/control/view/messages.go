package view

import (
	"cmp"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

const sendNowCommand = "autodev send --now"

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
			row.When = whenRead(message.Reach)
			row.SendNow = when(!message.Now, new(sending(protocol.MethodSendNow, protocol.SendNowParams{ID: message.ID}, sendingNow(run.AddedID))))
		}
		rows = append(rows, row)
	}
	return rows
}

func sendingNow(addedID string) protocol.Action {
	return protocol.Action{
		Name: "sendNow", Label: "Send now", Icon: "zap", Command: words.OnRun(sendNowCommand, addedID),
		Hint: "End the turn under way, keep its files, and start the next with this message",
	}
}

// messageLines has those that no agent has read, and the command that sends them now, if that would be sooner.
func messageLines(run protocol.RunView) []protocol.Line {
	var seqs []string
	for _, seq := range run.Unread {
		seqs = append(seqs, fmt.Sprint("#", seq))
	}
	lines, canHurry := nonZero(when(len(seqs) > 0, signed(Unread, "%s", strings.Join(seqs, " ")))), false
	for _, row := range MessageRows(run) {
		lines = append(lines, signed(row.Sign, "%s", words.Line(row.Text)), when(row.When != "", faint("%s", row.When)))
		canHurry = canHurry || row.SendNow != nil
	}
	return append(lines, when(canHurry, doesNotWait(run.AddedID)))
}

func doesNotWait(addedID string) protocol.Line {
	return named(words.OnRun(sendNowCommand, addedID), "does not wait.")
}

// Received tells the sender that their request is stored, and when the run reads it.
func Received(receipt protocol.Receipt, addedID string) []protocol.Section {
	line := protocol.Line{Text: received(receipt), Detail: when(receipt.Launched, fmt.Sprint("pid ", receipt.PID))}
	return sections(section("", line, when(receipt.PID != 0 && !receipt.Launched && receipt.Waits != "", doesNotWait(addedID))))
}

func received(receipt protocol.Receipt) string {
	request := receipt.Request
	done := fmt.Sprintf("Recorded your %s%s.", request.Kind, when(request.Item != "", " for "+request.Item))
	switch request.Kind {
	case protocol.RequestDismiss:
		return "Dismissed " + request.Item + "."
	case protocol.RequestPause, protocol.RequestResume:
		return halted(receipt)
	case protocol.RequestApprove:
		done = "Approved " + request.Item + "."
	case protocol.RequestDeny:
		done = "Denied " + request.Item + "."
	case protocol.RequestAnswer:
		done = "Answered " + request.Item + "." // Its text may be an agent's option, which could pass for these words.
	case protocol.RequestMessage:
		done = "Message queued."
	}
	return done + " " + whatFollows(receipt)
}

// whatFollows says what becomes of a request that is stored.
func whatFollows(receipt protocol.Receipt) string {
	switch {
	case receipt.Launched:
		return "The run has started."
	case receipt.PID != 0:
		return cmp.Or(when(receipt.Reaches == "", resumed), whenRead(receipt.Reach))
	case receipt.InQueue:
		return "The run reads it when the queue starts it."
	}
	return "It waits in the inbox until you run `" + receipt.Next + "`."
}

// halted says what a pause, or its withdrawal, comes to.
func halted(receipt protocol.Receipt) string {
	switch {
	case receipt.InQueue:
		return "The run waits its turn in the queue."
	case receipt.PID == 0:
		return notRunning + " `" + receipt.Next + "` starts it."
	case receipt.Request.Kind == protocol.RequestPause:
		return pausing
	}
	return resumed
}

// whenRead tells the sender when a live run reads their request.
func whenRead(reach protocol.Reach) string {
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
