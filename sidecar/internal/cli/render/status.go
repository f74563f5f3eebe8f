package render

import (
	"cmp"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// Messages has rows for the messages that no agent has read: each, and below it when it will be read.
// The last row has the command that sends them now, if that would be sooner.
func Messages(status protocol.RunView) (rows []string) {
	if len(status.Unread) > 0 {
		unread := []string{Sign(view.Unread) + ":"}
		for _, seq := range status.Unread {
			unread = append(unread, fmt.Sprint("#", seq))
		}
		rows = append(rows, strings.Join(unread, " "))
	}
	var sendNow string
	for _, message := range view.MessageRows(status) {
		rows = append(rows, Sign(message.Sign)+": "+Line(words.Line(message.Text)))
		if message.When != "" {
			rows = append(rows, "  "+Faint(Line(message.When)))
		}
		if message.SendNow != nil {
			sendNow = message.SendNow.Command
		}
	}
	if sendNow != "" {
		rows = append(rows, "  "+SendNowHint(sendNow))
	}
	return rows
}

// SendNowHint offers the command that sends the queued messages now.
func SendNowHint(command string) string { return Strong(command) + Faint(" does not wait.") }

// Criteria has a line for each, and one for an examiner at work.
func Criteria(run protocol.RunView) (lines []string) {
	if run.Examining {
		lines = append(lines, Sign(*view.CriteriaSign(run)))
	}
	for _, row := range view.CriterionRows(run.Criteria) {
		state := fmt.Sprintf("%s %-*s", row.Sign.Glyph, len(protocol.CriterionUnproved), row.Sign.Label)
		lines = append(lines, Toned(row.Sign.Tone, state)+" "+Faint(Line(row.ID))+" "+Line(row.Text))
	}
	return lines
}

// Lead says who leads, in one line.
func (p *Printer) Lead(record protocol.LeadView) string {
	if record.Lead == "" {
		return "nobody " + Faint("("+view.WhyNoLead(record, p.AddedID)+")")
	}
	text := fmt.Sprintf("%s, epoch %d, %s", Strong(Line(record.Lead)), record.Epoch, Line(cmp.Or(record.Capacity, "@"+record.Account)))
	if record.Down != "" {
		text += "; " + Urgent("it cannot go on, because "+Line(record.Down))
	}
	return text
}
