package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// Lanes is a row for each lane, in columns. isLive is whether anything runs the swarm.
func Lanes(lanes []protocol.LaneView, isLive bool) []string {
	var rows [][]string
	for _, lane := range view.LaneRows(lanes, "", isLive) {
		capacity := CapacityLine(protocol.Capacity{Line: lane.Capacity, Level: lane.Level})
		rows = append(rows, []string{Line(lane.Task), Sign(lane.Sign), capacity, Faint(Line(view.Dotted(lane.Facts, cmp.Or(lane.Detail, lane.Brief))))})
	}
	return columns(rows)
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

// Runs is a row for each run, in columns.
func Runs(runs []protocol.RunRow) []string {
	const goalChars = 40
	var rows [][]string
	for _, run := range runs {
		id := Line(run.ID)
		if run.Past {
			id = Faint(id)
		}
		run.Sign.Glyph = cmp.Or(run.Sign.Glyph, "●") // A list has no spinner.
		rows = append(rows, []string{id, Sign(run.Sign), Line(words.Cut(run.Goal, goalChars)), Faint(Line(run.Facts))})
	}
	return columns(rows)
}

// Checkpoints is a row for each checkpoint, in columns.
func (p *Printer) Checkpoints(list []protocol.Checkpoint) []string {
	var rows [][]string
	for _, c := range list {
		var extent string
		if c.Damaged {
			extent = "damaged"
		} else if c.Changed > 0 {
			extent = words.Count(c.Changed, "file")
		}
		seq := fmt.Sprintf("%*d", len(fmt.Sprint(list[len(list)-1].Seq)), c.Seq)
		rows = append(rows, []string{seq, Faint(c.TS.Local().Format("Jan _2 15:04")), p.Author(c.From), extent, Line(c.Text)})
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
