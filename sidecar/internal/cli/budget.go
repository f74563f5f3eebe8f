package cli

import (
	"time"

	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/setup"
)

const deadlineLayout = "Mon 2 Jan at 15:04"

// untilFlag is a time to come, as people type one.
type untilFlag struct{ at time.Time }

func (f *untilFlag) String() string { return "" }
func (f *untilFlag) Type() string   { return "time" }

func (f *untilFlag) Set(text string) (err error) {
	f.at, err = setup.ParseUntil(text, time.Now())
	return err
}

// sayDeadline says how the time of --until was read.
func (a *app) sayDeadline() {
	if at := a.until.at; !at.IsZero() {
		a.say("The run pauses on %s, in %s.\n", at.Local().Format(deadlineLayout), render.Duration(time.Until(at).Round(time.Second)))
	}
}
