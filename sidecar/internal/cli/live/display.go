package live

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/colorprofile"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// A terminal that does not know its size, as on a serial line, reports zero.
const defaultWidth, defaultHeight = 80, 24

// display writes a run's history: above a footer on a terminal, else as plain
// lines or JSON. It keeps its first failure to write for draw to return.
type display struct {
	printer *render.Printer
	// json is nil unless posts are written there, as JSON.
	json io.Writer
	// screen is nil unless there is a terminal to draw on, and keys unless there is one to ask at.
	screen  *screen
	keys    <-chan uv.Event
	release func()
	// loose means that the last line was not a post, which ends in a blank line.
	loose bool
	err   error
}

func openDisplay(ctx context.Context, options Options) (d *display, err error) {
	d = &display{printer: render.NewPrinter(options.Out)}
	if options.JSON {
		d.json, d.printer = options.Out, render.NewPrinter(io.Discard)
	}
	if options.JSON || !render.IsTerminal(options.Out) || os.Getenv("TERM") == "dumb" {
		return d, nil
	}
	if render.IsTerminal(options.In) {
		if d.keys, d.release, err = takeKeyboard(ctx, options.In.(*os.File), options.Out); err != nil {
			return nil, err
		}
	}
	d.screen = &screen{out: options.Out, profile: colorprofile.Detect(options.Out, os.Environ())}
	d.screen.send(ansi.HideCursor)
	return d, nil
}

func (d *display) print(text string) {
	if d.screen != nil {
		d.screen.print(text)
	} else if d.err == nil {
		d.err = d.printer.Print(text)
	}
}

func (d *display) earlier(posts int64) {
	if posts > 0 {
		d.print(d.printer.Hang("", "", render.Faint(fmt.Sprintf("%s: %s", words.Count(int(posts), "earlier post"), d.printer.OnRun("autodev thread")))) + "\n")
	}
}

func (d *display) post(post protocol.Post) {
	if d.json != nil {
		d.err = cmp.Or(d.err, render.JSON(d.json, post))
		return
	}
	d.block(d.printer.FormatPost(post))
}

// block prints a text between blank lines.
func (d *display) block(text string) {
	d.endLoose()
	d.print(text + "\n")
}

// event keeps in the history what is worth reading later. The rest is the footer's.
func (d *display) event(event protocol.Event) {
	name, text := render.Line(event.From), strings.TrimSpace(render.Safe(event.Text))
	switch event.Type {
	case protocol.EventCheckEnd:
		if strings.HasPrefix(text, "passed") {
			d.aside(render.Good("✓"), "check "+name+" "+render.Faint(text))
		} else {
			d.aside(render.Bad("✗"), "check "+name+" "+render.Faint(text))
		}
	case protocol.EventWarning:
		d.aside(render.Urgent("!"), render.Urgent(strings.TrimPrefix(name+": "+text, ": ")))
	case protocol.EventNote:
		d.aside(render.Faint("·"), render.Faint(text))
	case protocol.EventTurnStart:
		if d.screen == nil {
			d.aside(render.Faint("·"), render.Faint(name+" "+view.Event(event).Label))
		}
	case protocol.EventStatus:
		if d.screen == nil && (event.Status == protocol.Waiting || event.Status == protocol.RateLimited) {
			d.aside(render.Faint("·"), render.Faint(text))
		}
	}
}

func (d *display) aside(sign, text string) {
	d.print(d.printer.Hang(sign+" ", "  ", text))
	d.loose = true
}

func (d *display) endLoose() {
	if d.loose {
		d.print("")
	}
	d.loose = false
}

func (d *display) draw(footer func() []string) error {
	if d.screen == nil {
		return d.err
	}
	rows := footer()
	if d.loose && rows != nil {
		rows = append([]string{""}, rows...)
	}
	width, height := d.printer.Size()
	return d.screen.draw(rows, cmp.Or(width, defaultWidth), cmp.Or(height, defaultHeight))
}

// close removes the footer and gives the terminal back.
func (d *display) close() error {
	if d.release != nil {
		defer d.release()
	}
	if d.screen != nil {
		defer d.screen.send(ansi.ShowCursor)
	}
	d.endLoose()
	return d.draw(func() []string { return nil })
}
