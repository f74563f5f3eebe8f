package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/charmbracelet/x/ansi"

	"autodev/sidecar/internal/cli/render"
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
	began, done, erased := time.Now(), make(chan struct{}), make(chan struct{})
	go func() {
		defer close(erased)
		erase := ""
		for next := busyPatience; ; next = render.FrameTime {
			select {
			case <-done:
				fmt.Fprint(out, erase)
				return
			case now := <-time.After(next):
				erase = "\r" + ansi.EraseLineRight
				fmt.Fprint(out, erase, render.Spinner(now), " ", doing, " ", render.Duration(now.Sub(began)))
			}
		}
	}()
	return func() {
		close(done)
		<-erased
	}
}
