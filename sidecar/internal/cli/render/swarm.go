package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

// Lanes is a row for each lane, in columns. isLive is whether anything runs the swarm.
func Lanes(lanes []protocol.LaneView, isLive bool) []string {
	var rows [][]string
	for _, lane := range view.LaneRows(lanes, "", isLive) {
		account := ""
		if lane.Capacity != "" {
			account = CapacityLine(protocol.Capacity{Line: lane.Capacity, Level: lane.Level})
		} else if lane.Account != "" {
			account = Faint("@" + Line(lane.Account))
		}
		about := view.Dotted(view.CriteriaTally(lane.Criteria), cmp.Or(lane.Detail, lane.Brief))
		if lane.Repo != "" {
			about = "in " + lane.Repo + ": " + about
		}
		rows = append(rows, []string{Line(lane.Task), Sign(lane.Sign), account, Line(lane.Host), Faint(Line(about))})
	}
	return columns(rows)
}

// Lead says who leads, in one line.
func Lead(record protocol.LeadView) string {
	if record.Lead == "" {
		return "nobody " + Faint("("+view.WhyNoLead(record)+")")
	}
	text := fmt.Sprintf("%s, epoch %d, %s", Strong(Line(record.Lead)), record.Epoch, Line(cmp.Or(record.Capacity, "@"+record.Account)))
	if record.Down != "" {
		text += "; " + Urgent("it cannot go on, because "+Line(record.Down))
	}
	return text
}

// Timeline is a row for each mark, in columns.
func Timeline(marks []protocol.Mark) []string {
	var rows [][]string
	for _, mark := range marks {
		text := Line(mark.Text)
		if mark.Packet != "" {
			text += " " + Faint(Line(mark.Packet))
		}
		rows = append(rows, []string{Faint(clock(mark.TS)), Line(cmp.Or(mark.Task, protocol.Lead)), Line(string(mark.Kind)), text})
	}
	return columns(rows)
}

// columns aligns styled cells, and leaves out a column that is empty throughout.
func columns(rows [][]string) []string {
	lines := make([]string, len(rows))
	for column := 0; len(rows) > 0 && column < len(rows[0]); column++ {
		width := 0
		for _, row := range rows {
			width = max(width, ansi.StringWidth(row[column]))
		}
		for i, row := range rows {
			if width > 0 {
				lines[i] += row[column] + strings.Repeat(" ", width-ansi.StringWidth(row[column])+2)
			}
		}
	}
	for i := range lines {
		lines[i] = strings.TrimRight(lines[i], " ")
	}
	return lines
}

// FormatEscalation draws an escalation as if it were a post, since the run's thread has none for it.
func (p *Printer) FormatEscalation(need protocol.Need) string {
	style := p.authorStyle(need.From)
	gutter, corner := style.Render("│")+" ", style.Render("╰")+" "
	label, last := "? asks you", Faint("to reply: "+p.OnRun("autodev answer "+need.ID+" TEXT"))
	if need.Kind == protocol.NeedGate {
		label, last = "▲ gate", Urgent("action: ")+Strong(Exact(need.Action))
	}
	return strings.Join(slices.Concat([]string{
		p.Hang("", "  ", p.Author(need.From)+" "+Urgent(label+" "+need.ID)+"  "+Faint(Line(view.Card(need).Escalation))),
		p.Hang(gutter, gutter, strings.TrimSpace(Safe(need.Text))),
	}, p.options(need.Options, corner), []string{p.Hang(corner, "  ", last)}, p.Facts(view.GateFacts(need), corner)), "\n")
}
