package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Sign is a glyph and its label.
func Sign(sign protocol.Sign) string { return Toned(sign.Tone, Line(sign.Glyph+" "+sign.Label)) }

// Statement draws a line with every character spelled out, since the user may be about to agree to it.
// One that has a sign loses its line breaks, and hangs where it is wrapped, so that no part of it can pass for the next.
func Statement(line protocol.Line) string {
	text, detail := words.Exact(line.Text), Line(line.Detail)
	if line.Sign != (protocol.Sign{}) {
		text = Line(text)
	}
	switch {
	case line.At.IsZero():
	case strings.Contains(detail, "{at}"):
		detail = strings.Replace(detail, "{at}", moment(line.At.Time, time.Now()), 1)
	default:
		text = strings.Replace(text, "{at}", moment(line.At.Time, time.Now()), 1)
	}
	if detail != "" {
		detail = "(" + detail + ")"
	}
	parts := []string{Sign(line.Sign), Toned(line.Tone, text), Faint(detail), Faint(words.OnOneLine(line.Path))}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}

// Section draws a section below its title.
func (p *Printer) Section(section protocol.Section) (rows []string) {
	indent, hanging := "", ""
	if section.Title != "" {
		rows, indent, hanging = []string{p.Hang("", "", Strong(words.OnOneLine(section.Title)))}, "  ", "    "
	}
	under := indent // It deepens once a line has had a sign.
	drawLine := func(line protocol.Line) string {
		switch {
		case line.Sign != protocol.Sign{}:
			under, hanging = indent+"  ", indent+"    "
			return p.Hang(indent, hanging, Statement(line))
		case line.Quoted:
			return p.Hang(under+Faint("│ "), under+Faint("│ "), Statement(line))
		case line.Code && section.Title == "":
			return "  " + Strong(words.OnOneLine(line.Text)) // Not wrapped, so that it can be copied.
		}
		return p.Hang(under, hanging, Statement(line))
	}
	drawChange := func(change protocol.Change) string { return p.Hang(indent, hanging, Change(change)) }
	rows = append(rows, folded(section.Lines, section.Fold, 0, drawLine)...)
	rows = append(rows, qr(section.QR)...)
	rows = append(rows, folded(section.Changes, section.Fold, 0, drawChange)...)
	return append(rows, folded(section.Notes, section.Fold, 0, drawLine)...)
}

// LabelWidth is that of the column of titles in Rows.
const LabelWidth = 9

// Rows draws sections beside their titles, which takes less room than below them. It leaves out the empty ones.
func (p *Printer) Rows(indent string, sections []protocol.Section) (rows []string) {
	for _, s := range sections {
		label, under := s.Title, indent+strings.Repeat(" ", LabelWidth)
		if len(s.Changes) > 0 || slices.ContainsFunc(s.Lines, func(line protocol.Line) bool { return line.Sign != protocol.Sign{} }) {
			under += "  " // The items of a list hang.
		}
		for _, value := range slices.Concat(folded(s.Lines, s.Fold, 0, Statement), folded(s.Changes, s.Fold, 0, Change), folded(s.Notes, s.Fold, 0, Statement)) {
			if value != "" {
				rows = append(rows, p.Hang(indent+Faint(fmt.Sprintf("%-*s", LabelWidth, label)), under, value))
				label = ""
			}
		}
	}
	return rows
}

// folded draws the first items, or with a limit of zero all of them, and counts the rest. total counts any that items lack.
func folded[T any](items []T, limit, total int, draw func(T) string) (rows []string) {
	for _, item := range items[:min(len(items), cmp.Or(limit, len(items)))] {
		rows = append(rows, draw(item))
	}
	if more := max(total, len(items)) - len(rows); more > 0 {
		rows = append(rows, Faint(fmt.Sprintf("  … and %d more", more)))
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
