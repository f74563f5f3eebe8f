package cli

import (
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

// saySections prints a blank line between sections, and after a last one that has a title.
func (a *app) saySections(sections []protocol.Section) {
	for i, section := range sections {
		a.sayLines(a.printer.Section(section))
		if i < len(sections)-1 || section.Title != "" {
			a.say("")
		}
	}
}

// sayList prints a title over its items, or nothing if there are none.
func (a *app) sayList(title string, items []string) {
	section := protocol.Section{Title: title}
	for _, item := range items {
		section.Lines = append(section.Lines, protocol.Line{Text: item})
	}
	if len(items) > 0 {
		a.saySections([]protocol.Section{section})
	}
}

func (a *app) sayRow(label string, values ...string) { a.sayLines(a.printer.Row("", label, values...)) }

func (a *app) sayLines(lines []string) {
	for _, line := range lines {
		a.say("%s", line)
	}
}

// agreeTo shows a screen, and asks its question.
func (a *app) agreeTo(ctx context.Context, screen protocol.Screen) error {
	a.saySections(screen.Sections)
	return a.agree(ctx, render.Line(screen.Question))
}
