package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/phone"
	"autodev/sidecar/internal/daemon/alert"
	"autodev/sidecar/internal/runs"
)

func newNotifyCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "notify",
		Short:   "Send a test alert, to see that a run could reach you, or pair a phone",
		Example: "  autodev notify\n  autodev notify setup",
		RunE:    a.withRun(a.notify),
	}
	cmd.AddCommand(newPairCommand(a), newUnpairCommand(a))
	return cmd
}

func (a *app) notify(ctx context.Context, run *control.Run, _ []string) error {
	if err := run.Authorize(); err != nil {
		return err
	}
	team, teamErr := run.ConfirmedTeam()
	view, viewErr := run.Status()
	paired, phoneErr := phone.Status(run)
	if paired != nil && errors.Is(teamErr, runs.ErrUnconfirmed) {
		teamErr = nil // The phone is the machine's, and needs no team.
	}
	if err := errors.Join(teamErr, viewErr, phoneErr); err != nil {
		return err
	}
	delivery := alert.For(team.Config, protocol.Alert{
		Project: view.Root, Kind: protocol.AlertTest, Status: view.Status, Text: "This is how a run will reach you.",
	})
	if !delivery.Wanted() && paired == nil {
		return errors.New("no alert could reach you; set notifyCommand in .autodev/config.json, then run `autodev confirm`, or pair a phone with `autodev notify setup`")
	}
	if paired != nil {
		if phoneErr = phone.Send(ctx, run, delivery.Notification()); phoneErr == nil {
			a.say("Sent to the phone, through %s.", render.Line(paired.Server))
		}
	}
	if err := delivery.Deliver(ctx); err != nil {
		return errors.Join(phoneErr, err)
	}
	if delivery.Command != "" {
		a.say("Sent through notifyCommand.")
	}
	if delivery.Desktop {
		a.say("Sent to the desktop.")
	}
	return phoneErr
}
