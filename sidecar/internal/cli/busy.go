package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/charmbracelet/x/ansi"

	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
)

// busyPatience is how long a command may be silent before it says what it is doing.
const busyPatience = 700 * time.Millisecond

// The waits that several commands share.
const (
	busyLooking  = "Looking at the agents and your files"
	busyStarting = "Starting the run"
	busyReading  = "Reading the files"
)

// busy says on a terminal what takes so long, if it does. Any output or question ends that.
func (a *app) busy(doing string) {
	a.rest()
	if render.IsTerminal(a.stderr) && os.Getenv("TERM") != "dumb" {
		a.stopSpinner = spin(a.stderr, doing)
	}
}

// rest takes away what busy has shown.
func (a *app) rest() {
	if a.stopSpinner != nil {
		a.stopSpinner()
		a.stopSpinner = nil
	}
}

// spin keeps one line up to date until stop, which erases it.
func spin(out io.Writer, doing string) (stop func()) {
	began := time.Now()
	return alarm.Beside(context.Background(), func(ctx context.Context) {
		erase := ""
		for next := busyPatience; alarm.Sleep(ctx, next) == nil; next = render.FrameTime {
			erase = "\r" + ansi.EraseLineRight
			fmt.Fprint(out, erase, render.Spinner(time.Now()), " ", doing, " ", view.Duration(time.Since(began)))
		}
		fmt.Fprint(out, erase)
	})
}
