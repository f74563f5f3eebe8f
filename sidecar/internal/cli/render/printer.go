package render

import (
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
	"golang.org/x/term"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Printer writes in as much colour as its output takes: none for a pipe or
// under NO_COLOR. It is not safe for concurrent use.
type Printer struct {
	// AddedID is that of the run that it prints, as in a RunView.
	AddedID string

	out      *colorprofile.Writer
	terminal *os.File
	// colours has the place in the palette of each participant seen so far.
	colours map[string]int
}

// NewPrinter returns a printer on out.
func NewPrinter(out io.Writer) *Printer {
	p := &Printer{out: colorprofile.NewWriter(out, os.Environ()), colours: map[string]int{}}
	if IsTerminal(out) {
		p.terminal = out.(*os.File)
		lipgloss.EnableLegacyWindowsANSI(p.terminal)
	}
	return p
}

// IsTerminal reports whether a stream is an *os.File that is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// OnRun makes a command mean the run that it prints.
func (p *Printer) OnRun(command string) string { return words.OnRun(command, p.AddedID) }

// Print writes styled text and a newline. Untrusted parts must be Safe already.
func (p *Printer) Print(styled string) error {
	_, err := fmt.Fprintln(p.out, styled)
	return err
}

// Size is the terminal's size now; zero when the output is not one.
func (p *Printer) Size() (width, height int) {
	if p.terminal != nil {
		width, height, _ = term.GetSize(int(p.terminal.Fd()))
	}
	return width, height
}

// Hang wraps text to the terminal, with first before its first line and rest
// before the others. No part of the text reaches the left edge by itself.
func (p *Printer) Hang(first, rest, text string) string {
	// Longer lines are hard to read, and narrower ones hold nothing.
	const widest, narrowest = 110, 8
	if width, _ := p.Size(); width > 0 {
		room := max(min(width, widest)-max(ansi.StringWidth(first), ansi.StringWidth(rest)), narrowest)
		text = wrap(text, room)
	}
	return first + strings.ReplaceAll(text, "\n", "\n"+rest)
}

// Author is a name in its own colour.
func (p *Printer) Author(name string) string {
	return p.authorStyle(name).Bold(true).Render(Line(name))
}

// authorStyle starts from the name's hash, so that a participant keeps its
// colour from one command to the next, and steps past colours that are taken.
func (p *Printer) authorStyle(name string) lipgloss.Style {
	switch name {
	case protocol.User:
		return lipgloss.NewStyle()
	case protocol.System:
		return lipgloss.NewStyle().Foreground(lipgloss.ANSIColor(244))
	case protocol.Audit:
		return lipgloss.NewStyle().Foreground(lipgloss.ANSIColor(172))
	}
	// Mid tones, which read on light and dark backgrounds alike.
	palette := [...]lipgloss.ANSIColor{33, 170, 37, 99, 168, 66, 137}
	colour, isKnown := p.colours[name]
	if !isKnown {
		var taken [len(palette)]bool
		for _, other := range p.colours {
			taken[other] = true
		}
		colour = int(crc32.ChecksumIEEE([]byte(name)) % uint32(len(palette)))
		for tries := 0; taken[colour] && tries < len(palette); tries++ {
			colour = (colour + 1) % len(palette)
		}
		p.colours[name] = colour
	}
	return lipgloss.NewStyle().Foreground(palette[colour])
}

// Good marks what went well.
func Good(text string) string { return Toned(protocol.ToneGood, text) }

// Bad marks what failed.
func Bad(text string) string { return Toned(protocol.ToneBad, text) }

// Urgent marks what needs the user's eye.
func Urgent(text string) string { return Toned(protocol.ToneUrgent, text) }

// Strong marks a heading, or a command to type.
func Strong(text string) string { return Toned(protocol.ToneActive, text) }

// Faint marks detail.
func Faint(text string) string { return Toned(protocol.ToneFaint, text) }

var toneStyles = map[protocol.Tone]ansi.Style{
	protocol.ToneGood:   ansi.Style{}.ForegroundColor(ansi.Green),
	protocol.ToneBad:    ansi.Style{}.ForegroundColor(ansi.Red),
	protocol.ToneUrgent: ansi.Style{}.ForegroundColor(ansi.Yellow),
	protocol.ToneActive: ansi.Style{}.Bold(),
	protocol.ToneFaint:  ansi.Style{}.Faint(),
}

// Toned is text in a tone's colour. Each line is styled by itself, so that a gutter can go between them.
func Toned(tone protocol.Tone, text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if style := toneStyles[tone]; style != nil && line != "" {
			lines[i] = style.Styled(line)
		}
	}
	return strings.Join(lines, "\n")
}
