package cli

import (
	"context"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

func newInitCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:   "init",
		Short: "Write .autodev/ with a builder, a reviewer and your test command",
		Long: `Write .autodev/: a builder and a reviewer on the agent CLIs that are installed, and
the project's usual test command as a check. Files that exist are left alone.`,
		Example: "  autodev init",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			a.busy("Looking for agents")
			result, err := setup.Init(ctx, run)
			return a.show(result, err, func() {
				if len(result.Written) == 0 {
					a.say("This project is set up already; nothing was changed.")
				}
				a.sayWritten(result.Written)
				a.say("Next: %s", render.Strong(run.FirstCommand()))
			})
		}),
	})
}

func (a *app) sayWritten(paths []string) {
	for _, path := range paths {
		a.say("Wrote %s", path)
	}
}

func newConfirmCommand(a *app) *cobra.Command {
	return a.noSandboxFlag(a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "confirm",
		Short: "Accept the goal, config and participants on this machine",
		Long: `Show what is new or changed in .autodev/, and ask you to accept it. A run uses only
what you confirmed on this machine. A live run takes it up when its turn ends.`,
		Example: "  autodev confirm\n  autodev confirm --yes",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			proposal, err := a.propose(ctx, run)
			if err == nil {
				err = a.confirm(ctx, run, proposal, view.Confirm(proposal))
			}
			return a.show(proposal, err, func() {
				if len(proposal.Edits) == 0 && a.noSandbox == nil {
					a.saySections(view.Confirm(proposal).Sections)
				} else {
					a.say("Confirmed.")
				}
			})
		}),
	})))
}

// propose refuses an agent before it is shown or asked anything, and settles the question of a sandbox.
func (a *app) propose(ctx context.Context, run *control.Run) (protocol.Proposal, error) {
	if err := run.Authorize(); err != nil {
		return protocol.Proposal{}, err
	}
	a.busy(busyLooking)
	proposal, err := setup.Propose(ctx, run)
	if err == nil {
		err = a.askSandbox(ctx, run, &proposal.Confinement)
	}
	return proposal, err
}

// confirm shows a proposal and asks, unless all of it is confirmed already.
func (a *app) confirm(ctx context.Context, run *control.Run, proposal protocol.Proposal, screen protocol.Screen) error {
	if len(proposal.Edits) == 0 {
		return a.chooseSandbox(ctx, run)
	}
	if err := a.agreeTo(ctx, screen); err != nil {
		return err
	}
	archived, err := setup.Confirm(ctx, run, proposal.Digest, a.noSandbox)
	if archived.Dir != "" {
		a.saySections(view.Archived(archived))
	}
	return err
}
