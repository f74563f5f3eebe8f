package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
)

func newSandboxCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sandbox COMMAND...",
		GroupID: groupBegin,
		Short:   "Run one command as an agent would, to try the sandbox",
		Long:    "Run one command in the sandbox, with the `sandbox` settings that .autodev/config.json has now, and exit as it does.",
		Example: "  autodev sandbox npm test\n  autodev sandbox sh -c 'cat ~/.ssh/id_ed25519'",
		Args:    cobra.MinimumNArgs(1),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			code, err := setup.TrySandbox(ctx, run, setup.Trial{
				Argv: args, Dir: a.dir, Stdin: a.stdin, Stdout: a.stdout, Stderr: a.stderr,
				Refused: func(host string) {
					fmt.Fprintf(a.stderr, "autodev: the sandbox refused the host %s; `sandbox.hosts` in .autodev/config.json allows one\n", render.Line(host))
				},
			})
			if err == nil && code != 0 {
				return exitCode(code)
			}
			return err
		}),
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}
