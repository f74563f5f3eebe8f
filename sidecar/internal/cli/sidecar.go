package cli

import (
	"context"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/scripted"
	"autodev/sidecar/internal/rpc"
)

func newSidecarCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sidecar",
		Short:   "Serve an editor over the Language Server Protocol, on stdio",
		Example: "  autodev sidecar",
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := filepath.Abs(a.dir)
			if err != nil {
				return err
			}
			// An editor that has gone must lead to the clean-up too.
			ctx, stop := untilSignal(cmd.Context(), syscall.SIGHUP, syscall.SIGPIPE)
			defer stop()
			return server(dir).Serve(ctx, rpc.Stdio(a.stdin, a.stdout))
		},
	}
	// Language clients add these of their own accord.
	cmd.Flags().Bool("stdio", true, "")
	cmd.Flags().Int("clientProcessId", 0, "")
	cmd.Flags().Lookup("stdio").Hidden, cmd.Flags().Lookup("clientProcessId").Hidden = true, true
	return cmd
}

func server(dir string) rpc.Server {
	return rpc.Server{
		Dir: dir, Version: version(),
		Open: func(dir string) (*control.Run, error) { return control.Open(dir, providers.For) },
		NewDemo: func(ctx context.Context) (*scripted.Demo, error) {
			return scripted.NewDemo(ctx, scripted.DemoPace, providers.For)
		},
	}
}
