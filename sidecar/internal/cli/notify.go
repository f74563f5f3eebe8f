package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/daemon/alert"
)

func newNotifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "notify",
		GroupID: groupBegin,
		Short:   "Send a test alert, to see that a run could reach you",
		Example: "  autodev notify",
		Args:    takes(0, 0),
		RunE:    a.withRun(a.notify),
	}
}

func (a *app) notify(ctx context.Context, run *control.Run, _ []string) error {
	if err := run.Authorize(); err != nil {
		return err
	}
	team, teamErr := run.ConfirmedTeam()
	view, viewErr := run.Status()
	if err := errors.Join(teamErr, viewErr); err != nil {
		return err
	}
	delivery := alert.For(team.Config, protocol.Alert{
		Project: view.Root, Kind: protocol.AlertTest, Status: view.Status, Text: "This is how a run will reach you.",
	})
	if !delivery.Wanted() {
		return errors.New("no alert could reach you; set notifyCommand in .autodev/config.json, then run `autodev confirm`")
	}
	if err := delivery.Deliver(ctx); err != nil {
		return err
	}
	if delivery.Command != "" {
		a.say("Sent through notifyCommand.")
	}
	if delivery.Desktop {
		a.say("Sent to the desktop.")
	}
	return nil
}

func newAlertCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "alert",
		Short:  "Deliver the alert on stdin; the daemon executes this",
		Hidden: true,
		Args:   takes(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			var delivery alert.Delivery
			if err := json.NewDecoder(a.stdin).Decode(&delivery); err != nil {
				return err
			}
			return delivery.Deliver(cmd.Context())
		},
	}
}
