package render

import (
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Sign is a glyph and its label.
func Sign(sign protocol.Sign) string { return Toned(sign.Tone, sign.Glyph+" "+Line(sign.Label)) }

// Section draws a section with every character spelled out, since the user may be about to agree to it.
func (p *Printer) Section(section protocol.Section) (rows []string) {
	indent, hanging := "", ""
	if section.Title != "" {
		rows, indent, hanging = []string{p.Hang("", "", Strong(words.OnOneLine(section.Title)))}, "  ", "    "
	}
	drawLine := func(line protocol.Line) string {
		if line.Code && section.Title == "" {
			return "  " + words.OnOneLine(line.Text) // Not wrapped, so that it can be copied.
		}
		return p.Hang(indent, hanging, Toned(line.Tone, words.Exact(line.Text)))
	}
	drawChange := func(change protocol.Change) string { return p.Hang(indent, hanging, Change(change)) }
	rows = append(rows, folded(section.Lines, section.Fold, drawLine)...)
	rows = append(rows, qr(section.QR)...)
	rows = append(rows, folded(section.Changes, section.Fold, drawChange)...)
	return append(rows, folded(section.Notes, section.Fold, drawLine)...)
}

// folded draws the first items, or with a limit of zero all of them, and counts the rest.
func folded[T any](items []T, limit int, draw func(T) string) (rows []string) {
	for i, item := range items {
		if limit > 0 && i == limit {
			return append(rows, Faint(fmt.Sprintf("  … and %d more", len(items)-limit)))
		}
		rows = append(rows, draw(item))
	}
	return rows
}

// Row is a label, and beside it values that each have a line. It is empty if they all are.
func (p *Printer) Row(indent, label string, values ...string) (rows []string) {
	const labelWidth = 9
	for _, value := range values {
		if value != "" {
			rows = append(rows, p.Hang(indent+Faint(fmt.Sprintf("%-*s", labelWidth, label)), indent+strings.Repeat(" ", labelWidth), value))
			label = ""
		}
	}
	return rows
}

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
