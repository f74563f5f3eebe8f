package render

import (
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

const barCells = 20

// CapacityLine is the capacity line, in its level's colour.
func CapacityLine(c protocol.Capacity) string { return Toned(view.LevelTone(c.Level), Line(c.Line)) }

// Capacity is an account's line, a bar for what is left of each window, and what stands in its way.
func Capacity(c protocol.Capacity, now time.Time) []string {
	gauge := view.Gauge(c)
	facts := Line(gauge.Facts)
	if !c.ReadAt.IsZero() {
		facts += ", read " + Duration(now.Sub(c.ReadAt.Time)) + " ago"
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
			line += ", resets " + Moment(w.ResetsAt.Time, now)
		}
		lines = append(lines, line)
	}
	for _, note := range gauge.Notes {
		text := Toned(note.Tone, Line(note.Text))
		if note.Code {
			text = Strong(words.Exact(note.Text))
		} else if !note.At.IsZero() {
			text = strings.Replace(text, "{at}", Moment(note.At.Time, now), 1)
		}
		lines = append(lines, "  "+text)
	}
	return lines
}

// Moment is a time to come, on the clock of now's zone: "17:00 (in 2h10m)", "Mon 4 Jan 09:00 (in 3d4h)".
func Moment(at, now time.Time) string {
	at = at.In(now.Location())
	layout := "15:04"
	if at.Format(time.DateOnly) != now.Format(time.DateOnly) {
		layout = "Mon 2 Jan 15:04"
	}
	span := Duration(at.Sub(now))
	if hours := int(at.Sub(now).Hours()); hours >= 48 {
		span = fmt.Sprintf("%dd%dh", hours/24, hours%24)
	}
	return at.Format(layout) + " (in " + span + ")"
}
