package live

import (
	"bytes"
	"io"
	"strings"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// screen keeps a footer below lines that scroll into the terminal's history.
//
// Between draws the cursor rests at the footer's first cell. However a resize
// rewraps the footer, erasing from the cursor down removes it and nothing else.
type screen struct {
	out     io.Writer
	profile colorprofile.Profile
	// lines wait for the next draw; footer is what the last one left.
	lines  []string
	footer string
}

func (s *screen) print(text string) { s.lines = append(s.lines, text) }

// send writes a control sequence. A terminal that is gone fails the next draw.
func (s *screen) send(sequence string) { _, _ = io.WriteString(s.out, sequence) }

// draw writes the waiting lines and a new footer at once, so that nothing flickers.
func (s *screen) draw(footer []string, width, height int) error {
	footer = footer[max(len(footer)-max(height-1, 1), 0):]
	rows := make([]string, len(footer))
	for i, row := range footer {
		rows[i] = ansi.Truncate(row, width-1, "…")
	}
	joined := strings.Join(rows, "\n")
	if len(s.lines) == 0 && joined == s.footer {
		return nil
	}
	text := strings.Join(append(s.lines, joined), "\n")
	s.lines, s.footer = nil, joined

	// Erasing the screen from its top corner would make tmux copy it to the
	// history, so the first cell is cleared by itself.
	frame := bytes.NewBufferString(ansi.SetModeSynchronizedOutput + "\r " + ansi.EraseScreenBelow + "\r")
	colours := colorprofile.Writer{Forward: frame, Profile: s.profile}
	if _, err := colours.WriteString(strings.ReplaceAll(text, "\n", "\r\n")); err != nil {
		return err
	}
	frame.WriteString("\r")
	if len(rows) > 1 {
		frame.WriteString(ansi.CursorUp(len(rows) - 1))
	}
	frame.WriteString(ansi.ResetModeSynchronizedOutput)
	_, err := frame.WriteTo(s.out)
	return err
}
