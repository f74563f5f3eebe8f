package report

import (
	"strings"

	"autodev/shared/protocol"
)

// section writes one that other surfaces draw too, unless it is empty.
func (p *page) section(s protocol.Section) {
	if len(s.Lines)+len(s.Notes) == 0 {
		return
	}
	p.block("## %s", plain(s.Title))
	p.list(s.Lines)
	for _, note := range s.Notes {
		p.block("%s", plain(note.Text))
	}
}

// list has an item for each line. Code goes under the item above it, as do the lines that follow one with a sign.
func (p *page) list(lines []protocol.Line) {
	if len(lines) > 0 {
		p.line("")
	}
	under, indent := "", ""
	for _, line := range lines {
		switch {
		case line.Code:
			p.line("%s", indented(indent+"  ", fence(line.Text)))
		case line.Sign != protocol.Sign{}:
			under, indent = "  ", ""
			p.line("- %s", p.statement(line))
		default:
			indent = under
			p.line("%s- %s", indent, p.statement(line))
		}
	}
}

func (p *page) statement(line protocol.Line) string {
	parts := []string{line.Sign.Glyph}
	if line.Sign.Label != "" {
		parts = append(parts, "**"+plain(line.Sign.Label)+"**")
	}
	parts = append(parts, plain(line.Text))
	if line.Detail != "" {
		parts = append(parts, "("+plain(strings.Replace(line.Detail, "{at}", p.when(line.At), 1))+")")
	}
	if line.Path != "" {
		parts = append(parts, code(line.Path))
	}
	return strings.TrimSpace(strings.Join(parts, " "))
}
