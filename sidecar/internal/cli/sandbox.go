package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

func (a *app) noSandboxFlag(cmd *cobra.Command) *cobra.Command {
	optionalFlag(cmd, &a.noSandbox, "no-sandbox", "leave this project's agents unconfined on this machine, until --no-sandbox=false")
	return cmd
}

// askSandbox puts the question that a machine with no sandbox raises, which --yes does not answer.
// It brings c up to date with the user's choice. The caller stores that, once all else is agreed.
func (a *app) askSandbox(ctx context.Context, run *control.Run, c *protocol.Confinement) error {
	if a.noSandbox != nil {
		*c = run.Confinement(a.noSandbox)
	}
	if !c.Unanswered {
		return nil
	}
	if !a.interactive() {
		return run.CheckConfinement(a.noSandbox)
	}
	a.sayConfinement(*c)
	if err := a.askYes(ctx, view.NoSandboxQuestion); err != nil {
		return err
	}
	a.noSandbox = new(true)
	*c = run.Confinement(a.noSandbox)
	return nil
}

// chooseSandbox stores the user's choice, if they made one, where no confirmation has shown and stored it.
func (a *app) chooseSandbox(ctx context.Context, run *control.Run) error {
	err := run.ChooseSandbox(ctx, a.noSandbox)
	if err == nil && a.noSandbox != nil {
		a.sayConfinement(run.Confinement(nil))
	}
	return err
}

func (a *app) sayConfinement(c protocol.Confinement) {
	a.saySections([]protocol.Section{{Lines: view.Confinement(c)}})
}

func newSandboxCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "sandbox COMMAND...",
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
