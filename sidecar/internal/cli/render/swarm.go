package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
)

// LaneState is a task's state, with a sign that tells it apart without colour.
func LaneState(state protocol.TaskState) string {
	name := strings.ReplaceAll(Line(string(state)), "pr_open", "PR open")
	switch state {
	case protocol.TaskRunning, protocol.TaskMerging:
		return Strong("● " + name)
	case protocol.TaskDone, protocol.TaskPROpen:
		return Good("◆ " + name)
	case protocol.TaskMerged:
		return Good("✓ " + name)
	case protocol.TaskBlocked, protocol.TaskParked:
		return Urgent("▲ " + name)
	default:
		return Faint("○ " + name)
	}
}

// Lanes is a row for each lane, in columns. Hosts are named only if there are several.
// A lane keeps its task when the run stops, so without isLive none is shown as running.
func Lanes(lanes []protocol.LaneView, isLive bool) []string {
	var hosts []string
	for _, lane := range lanes {
		if lane.Host != "" && !slices.Contains(hosts, lane.Host) {
			hosts = append(hosts, lane.Host)
		}
	}
	var rows [][]string
	for _, lane := range lanes {
		if lane.State == protocol.TaskRunning && !isLive {
			lane.State = "stopped"
		}
		account, host := "", ""
		if lane.Capacity != "" {
			account = CapacityLine(protocol.Capacity{Line: lane.Capacity, Level: lane.Level})
		} else if lane.Account != "" {
			account = Faint("@" + Line(lane.Account))
		}
		if len(hosts) > 1 {
			host = Line(lane.Host)
		}
		about := cmp.Or(lane.Detail, lane.Brief)
		if lane.Repo != "" {
			about = "in " + lane.Repo + ": " + about
		}
		rows = append(rows, []string{Line(lane.Task), LaneState(lane.State), account, host, Faint(Line(about))})
	}
	return columns(rows)
}

// LaneTally counts lanes by state: "2 running, 1 merged".
func LaneTally(lanes []protocol.LaneView) string {
	var states []protocol.TaskState
	var elsewhere []string
	counts := map[protocol.TaskState]int{}
	for _, lane := range lanes {
		if repo := Line(lane.Repo); repo != "" && lane.State == protocol.TaskMerged && !slices.Contains(elsewhere, repo) {
			elsewhere = append(elsewhere, repo)
		}
		if counts[lane.State]++; counts[lane.State] == 1 {
			states = append(states, lane.State)
		}
	}
	var parts []string
	for _, state := range states {
		parts = append(parts, fmt.Sprintf("%d %s", counts[state], Line(string(state))))
	}
	if len(elsewhere) > 0 {
		parts = append(parts, "with changes in "+strings.Join(elsewhere, " and "))
	}
	return strings.Join(parts, ", ")
}

// Lead says who leads, in one line.
func Lead(record protocol.LeadView) string {
	unfinished := func(lane protocol.LaneView) bool {
		return lane.State != protocol.TaskMerged && lane.State != protocol.TaskDropped
	}
	if record.Lead == "" && len(record.Lanes) > 0 && !slices.ContainsFunc(record.Lanes, unfinished) {
		return "nobody " + Faint("(the plan is finished)")
	} else if record.Lead == "" {
		return "nobody " + Faint("(autodev start claims it)")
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

// FormatEscalation shows one as FormatPost shows a gate, as it is on no thread of the run's.
func (p *Printer) FormatEscalation(need protocol.Need) string {
	style := p.authorStyle(need.From)
	gutter, corner := style.Render("│")+" ", style.Render("╰")+" "
	label, last := "? asks you", Faint("to reply: autodev answer "+need.ID+" TEXT")
	if need.Kind == protocol.NeedGate {
		label, last = "▲ gate", Urgent("action: ")+Strong(Exact(need.Action))
	}
	return strings.Join([]string{
		p.Hang("", "  ", p.Author(need.From)+" "+Urgent(label+" "+need.ID)+"  "+Faint(Escalation(need))),
		p.Hang(gutter, gutter, strings.TrimSpace(Safe(need.Text))),
		p.Hang(corner, "  ", last),
	}, "\n")
}

// Escalation is a need's class, and the task that it parks.
func Escalation(need protocol.Need) string {
	if need.Lane == "" {
		return Line(string(need.Class))
	}
	return Line(string(need.Class) + ", parks " + need.Lane)
}
