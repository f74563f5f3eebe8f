package render

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"autodev/sidecar/internal/text"
)

// lead is what a line of code or a list item starts with.
var lead = text.Pattern(`^ *(?:[-*] |\d+\. )?`)

// wrap breaks text at spaces, and keeps each line's indent on the lines that it becomes.
func wrap(text string, width int) string {
	// The library breaks at hyphens too, which would split flags and paths.
	const unbreakable = "\u2011"
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	for i, line := range lines {
		if ansi.StringWidth(line) <= width {
			continue
		}
		start := lead().FindString(line)
		if len(start) > width/2 {
			start = ""
		}
		room := width - len(start)
		rest := strings.ReplaceAll(line[len(start):], "-", unbreakable)
		rest = ansi.Hardwrap(lipgloss.Wrap(rest, room, ""), room, true)
		lines[i] = start + strings.NewReplacer(unbreakable, "-", "\n", "\n"+strings.Repeat(" ", len(start))).Replace(rest)
	}
	return strings.Join(lines, "\n")
}
