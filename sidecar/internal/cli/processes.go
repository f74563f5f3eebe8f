package cli

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/daemon"
	"autodev/sidecar/internal/daemon/alert"
	"autodev/sidecar/internal/daemon/power"
	"autodev/sidecar/internal/engine/browser"
)

// These commands are the processes that AutoDev launches itself.

func newDaemonCommand(a *app) *cobra.Command {
	var supervised, afterQueue bool
	cmd := &cobra.Command{
		Use:    "daemon",
		Short:  "Keep the run going; start executes this",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			run, err := a.open()
			if err != nil {
				return err
			}
			if err := run.Authorize(); err != nil {
				return err
			}
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			if supervised {
				return daemon.Run(ctx, run.Run, a.stdout, run.WakeQueue)
			}
			if afterQueue {
				return daemon.AfterQueue(ctx, run.Run, a.stdout)
			}
			stopWaking := daemon.WakeForPhone(ctx, run.Run, run.WakeQueue)
			err = daemon.Supervise(ctx, run.Run, append([]string{run.Binary}, run.Args("daemon", "--supervised")...), a.stdout)
			stopWaking()
			if ctx.Err() != nil {
				return err
			}
			return errors.Join(err, run.WakeQueue(ctx)) // The watcher may have died while the run worked.
		},
	}
	cmd.Flags().BoolVar(&supervised, "supervised", false, "take the run's turns; the supervisor executes this")
	cmd.Flags().BoolVar(&afterQueue, "after-queue", false, "only do what follows the last run of a queue; its watcher executes this")
	return cmd
}

func newWatcherCommand(a *app) *cobra.Command {
	var onlyWakes bool
	cmd := &cobra.Command{
		Use:    "watcher",
		Short:  "Start what is queued, tend pull requests and listen to the phone; add executes this",
		Hidden: true,
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			ctx, stop := untilSignal(ctx)
			defer stop()
			return daemon.Detached(run.Run, a.stdout, func(greet func()) error {
				if err := run.Authorize(); err != nil {
					return err
				}
				if onlyWakes {
					return run.WakeQueue(ctx)
				}
				return queue.Watch(ctx, run, queue.Host{Greet: greet, Alert: daemon.AlertUser, StayAwake: power.StayAwake})
			})
		}),
	}
	cmd.Flags().BoolVar(&onlyWakes, "wake", false, "only launch the watcher, and exit; a worker executes this")
	return cmd
}

func newAlertCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "alert",
		Short:  "Deliver the alert on stdin; the daemon executes this",
		Hidden: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var delivery alert.Delivery
			if err := json.NewDecoder(a.stdin).Decode(&delivery); err != nil {
				return err
			}
			return delivery.Deliver(cmd.Context())
		},
	}
}

func newBrowserCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "browser DIR",
		Short:  "Keep a run's browser open; the daemon executes this",
		Hidden: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := untilSignal(cmd.Context())
			defer stop()
			return browser.Keep(ctx, args[0], a.stdout)
		},
	}
}
