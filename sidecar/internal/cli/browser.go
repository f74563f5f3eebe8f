package cli

import (
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/engine/browser"
)

func newBrowserCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "browser DIR",
		Short:  "Keep a run's browser open; the daemon executes this",
		Hidden: true,
		Args:   takes(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return browser.Keep(ctx, args[0], a.stdout)
		},
	}
}
