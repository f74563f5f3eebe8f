package render

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// qr draws two rows of a code on each line. The light modules are the ink, so that it also scans on a dark terminal with no colour.
func qr(rows []string) (lines []string) {
	style := lipgloss.NewStyle().Foreground(ansi.IndexedColor(231)).Background(ansi.IndexedColor(16))
	blocks := map[[2]byte]rune{{'.', '.'}: '█', {'.', '#'}: '▀', {'#', '.'}: '▄', {'#', '#'}: ' '}
	for y := 0; y < len(rows); y += 2 {
		var line strings.Builder
		for x := range len(rows[y]) {
			line.WriteRune(blocks[[2]byte{rows[y][x], rows[min(y+1, len(rows)-1)][x]}])
		}
		lines = append(lines, "  "+style.Render(line.String()))
	}
	return lines
}
