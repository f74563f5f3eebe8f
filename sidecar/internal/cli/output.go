package cli

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
)

// print writes lines for a person: under --json, to stderr. Untrusted parts must be Safe already.
func (a *app) print(lines ...string) {
	a.rest()
	printer := a.printer
	if a.json {
		printer = render.NewPrinter(a.stderr)
	}
	for _, line := range lines {
		_ = printer.Print(line) // there is nowhere to report it
	}
}

func (a *app) say(format string, args ...any) { a.print(fmt.Sprintf(format, args...)) }

func (a *app) sayWrapped(text string) { a.print(a.printer.Hang("", "", text)) }

// show ends a command with its error, or else prints its result: under --json as one line of JSON, else by describe.
func (a *app) show(result any, err error, describe func()) error {
	switch {
	case err != nil:
		return err
	case a.json:
		return a.printJSON(result)
	}
	describe()
	return nil
}

// showList is show for a list, which says ifEmpty or else describes each item.
func showList[T any](a *app, items []T, err error, ifEmpty string, describe func(T)) error {
	return a.show(items, err, func() {
		if len(items) == 0 {
			a.print(ifEmpty)
		}
		for _, item := range items {
			describe(item)
		}
	})
}

// tell ends a command that has no result with its error, or else by saying what it has done.
func (a *app) tell(err error, format string, args ...any) error {
	if err == nil {
		a.say(format, args...)
	}
	return err
}

// command is one to suggest for the run in hand.
func (a *app) command(command string) string { return render.Strong(a.printer.OnRun(command)) }

func (a *app) printJSON(value any) error {
	a.rest()
	return render.JSON(a.stdout, value)
}

// saySections prints a blank line between sections, and after a last one that has a title.
func (a *app) saySections(sections []protocol.Section) {
	for i, section := range sections {
		a.print(a.printer.Section(section)...)
		if i < len(sections)-1 || section.Title != "" {
			a.say("")
		}
	}
}

func (a *app) sayRows(sections []protocol.Section) { a.print(a.printer.Rows("", sections)...) }

// sayTable prints a table under a label, with each row cut to the terminal.
func (a *app) sayTable(label string, rows []string) {
	width, _ := a.printer.Size()
	for _, row := range rows {
		if row = render.Faint(label) + row; width > 0 {
			row = ansi.Truncate(row, width, "…")
		}
		a.print(row)
		label = strings.Repeat(" ", len(label))
	}
}
