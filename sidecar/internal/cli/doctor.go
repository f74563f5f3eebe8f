package cli

import (
	"context"
	"errors"
	"syscall"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

func newDoctorCommand(a *app) *cobra.Command {
	var live bool
	cmd := a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check the agent CLIs and this project, and say how to fix each fault",
		Long: `Check which agent CLIs are installed, supported and logged in, and that the project's
files can be read, and try the sandbox. It exits with 1 if a fault would stop a run.

It calls no model, unless you pass --live. That asks, then has a real agent on each account
call a tool, run a command, be refused one and resume its session, and reads its capacity.`,
		Example: "  autodev doctor\n  autodev doctor --live",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			a.busy(busyLooking)
			diagnosis, err := setup.Doctor(ctx, run)
			if err == nil && live {
				err = a.testLive(ctx, run, &diagnosis)
			}
			if err := a.show(diagnosis, err, func() { a.saySections(view.Diagnosis(diagnosis)) }); err != nil || diagnosis.OK {
				return err
			}
			return exitCode(exitFailure)
		}),
	}))
	cmd.Flags().BoolVar(&live, "live", false, "also take a tiny real turn on each account")
	return cmd
}

// testLive adds a real turn on each account that is ready to a diagnosis, if the user agrees.
func (a *app) testLive(ctx context.Context, run *control.Run, diagnosis *protocol.Diagnosis) error {
	live, err := setup.PlanLive(run, *diagnosis)
	if err != nil {
		return err
	}
	if len(live.Payers) == 0 {
		a.say("No account is ready for a live test.")
		return nil
	}
	if err := a.agreeTo(ctx, view.LiveTests(live.Payers, diagnosis.Sandbox)); err != nil {
		return err
	}
	ctx, stop := untilSignal(ctx, syscall.SIGHUP)
	defer stop()
	a.busy("Taking the turns")
	if err := live.Take(ctx, diagnosis); ctx.Err() == nil {
		return err
	}
	return errors.New("the live test was stopped")
}
