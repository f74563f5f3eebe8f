package cli

import (
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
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

func (a *app) pauseAt(ctx context.Context, run *control.Run, text string) (err error) {
	if a.until.at, err = setup.ParsePauseAt(text, time.Now()); err != nil {
		return usagef("--at: %v", err)
	}
	receipt, err := run.Submit(ctx, protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(a.until.at)})
	if err != nil {
		return err
	}
	return show(a, receipt, func(protocol.Receipt) {
		if a.sayDeadline(); a.until.at.IsZero() {
			a.say(view.NoDeadline)
		}
	})
}

// sayDeadline says how the time of --until was read.
func (a *app) sayDeadline() {
	if at := a.until.at; !at.IsZero() {
		a.say("The run pauses on %s, in %s.\n", at.Local().Format(deadlineLayout), render.Duration(time.Until(at).Round(time.Second)))
	}
}
