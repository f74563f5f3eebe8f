package render

import (
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

const barCells = 20

// CapacityLine is the capacity line, in its level's colour.
func CapacityLine(c protocol.Capacity) string { return Toned(view.LevelTone(c.Level), Line(c.Line)) }

// Capacity is an account's line, a bar for what is left of each window, and what stands in its way.
func Capacity(c protocol.Capacity, now time.Time) []string {
	gauge := view.Gauge(c)
	facts := Line(gauge.Facts)
	if !c.ReadAt.IsZero() {
		facts += ", read " + view.Duration(now.Sub(c.ReadAt.Time)) + " ago"
	}
	lines := []string{CapacityLine(c) + "  " + Faint(facts)}
	width := 0
	for _, w := range c.Windows {
		width = max(width, len(Line(w.ID)))
	}
	for i, w := range c.Windows {
		cells := (gauge.Left[i]*barCells + 99) / 100
		line := fmt.Sprintf("  %-*s %s %3d%% left", width, Line(w.ID), strings.Repeat("█", cells)+Faint(strings.Repeat("░", barCells-cells)), gauge.Left[i])
		if !w.ResetsAt.IsZero() {
			line += ", resets " + moment(w.ResetsAt.Time, now)
		}
		lines = append(lines, line)
	}
	for _, note := range gauge.Notes {
		if !note.Code {
			note.Text = Line(note.Text) // It may quote all that a program said.
		}
		lines = append(lines, "  "+Statement(note))
	}
	return lines
}
