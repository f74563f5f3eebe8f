package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/rules"
)

const deadlineLayout = "Mon 2 Jan at 15:04"

// untilFlag is a time to come, as people type one.
type untilFlag struct{ at time.Time }

func (f *untilFlag) String() string { return "" }
func (f *untilFlag) Type() string   { return "time" }

func (f *untilFlag) Set(text string) (err error) {
	f.at, err = control.ParseUntil(text, time.Now())
	return err
}

// setDeadline carries out --until, and says how the time was read.
func (a *app) setDeadline(ctx context.Context, run *control.Run) error {
	at := a.until.at
	// A run that has finished would keep the time, and pause when a later message reopens it.
	if at.IsZero() || errors.Is(run.CheckUnfinished(), control.ErrFinished) {
		return nil
	}
	if _, err := run.PauseAt(ctx, at); err != nil {
		return err
	}
	a.say("The run pauses on %s, in %s.\n", at.Local().Format(deadlineLayout), render.Duration(time.Until(at).Round(time.Second)))
	return nil
}

func (a *app) sayCostLimit(team protocol.Team) {
	if limit := team.Config.MaxCostUSD; limit > 0 {
		a.sayWrapped(strings.TrimSpace(fmt.Sprintf("It also pauses once it has spent $%.2f. %s", limit, rules.UnseenCost(team))))
	}
}
