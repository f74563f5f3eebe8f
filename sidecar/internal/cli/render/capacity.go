package render

import (
	"fmt"
	"math"
	"strings"
	"time"

	"autodev/shared/protocol"
)

const barCells = 20

// CapacityLine is the capacity line, in its level's colour.
func CapacityLine(c protocol.Capacity) string {
	switch line := Line(c.Line); c.Level {
	case protocol.LevelOK:
		return Good(line)
	case protocol.LevelLow:
		return Urgent(line)
	case protocol.LevelCritical:
		return Bad(line)
	default:
		return line
	}
}

// Capacity is an account's line, a bar for what is left of each window, and what stands in its way.
func Capacity(c protocol.Capacity, now time.Time) []string {
	facts := Line(string(c.Provider))
	if c.Metered {
		facts += ", paid per use"
	}
	if !c.ReadAt.IsZero() {
		facts += ", read " + Duration(now.Sub(c.ReadAt.Time)) + " ago"
	}
	lines := []string{CapacityLine(c) + "  " + Faint(facts)}
	width := 0
	for _, w := range c.Windows {
		width = max(width, len(Line(w.ID)))
	}
	for _, w := range c.Windows {
		left := min(max(100-w.UsedPercent, 0), 100)
		cells := int(math.Ceil(left * barCells / 100))
		line := fmt.Sprintf("  %-*s %s %3.0f%% left", width, Line(w.ID), strings.Repeat("█", cells)+Faint(strings.Repeat("░", barCells-cells)), math.Floor(left))
		if !w.ResetsAt.IsZero() {
			line += ", resets " + Moment(w.ResetsAt.Time, now)
		}
		lines = append(lines, line)
	}
	switch reason := Line(c.Reason); {
	case c.Bar == protocol.BarLogin:
		lines = append(lines, "  Set aside: "+reason)
	case c.Bar != "" && c.ResetsAt.IsZero():
		lines = append(lines, "  Spent: "+reason)
	case c.Bar != "":
		lines = append(lines, "  Spent until "+Moment(c.ResetsAt.Time, now)+": "+reason)
	case reason != "":
		lines = append(lines, "  "+Faint(reason))
	}
	if c.Fix != "" {
		lines = append(lines, "  Fix: "+Strong(Exact(c.Fix)))
	}
	if c.Cap != nil && c.Headroom == nil {
		lines = append(lines, fmt.Sprintf("  Its cap of %g%% has no reading to lower.", *c.Cap))
	} else if c.Cap != nil {
		lines = append(lines, fmt.Sprintf("  Capped at %g%% for a drill.", *c.Cap))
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
