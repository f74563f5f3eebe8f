package render

import (
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Toned is text in a tone's colour.
func Toned(tone protocol.Tone, text string) string {
	switch tone {
	case protocol.ToneFaint:
		return Faint(text)
	case protocol.ToneActive:
		return Strong(text)
	case protocol.ToneGood:
		return Good(text)
	case protocol.ToneUrgent:
		return Urgent(text)
	case protocol.ToneBad:
		return Bad(text)
	}
	return text
}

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
		return p.Hang(indent, hanging, Toned(line.Tone, Exact(line.Text)))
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
