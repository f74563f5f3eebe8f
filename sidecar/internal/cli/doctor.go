package cli

import (
	"context"
	"errors"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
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
			if err := a.show(diagnosis, err, func() { a.sayDiagnosis(diagnosis) }); err != nil || diagnosis.OK {
				return err
			}
			return exitCode(exitFailure)
		}),
	}))
	cmd.Flags().BoolVar(&live, "live", false, "also take a tiny real turn on each account")
	return cmd
}

func (a *app) sayDiagnosis(diagnosis protocol.Diagnosis) {
	for _, health := range diagnosis.Agents {
		a.sayHealth(health, diagnosis.OK)
	}
	a.saySandbox(diagnosis.Sandbox)
	if diagnosis.Phone != nil {
		facts := view.PhoneFacts(*diagnosis.Phone)
		a.say("%s %s: %s", render.Good("✓"), render.Strong("phone"), render.Line(facts[0].Text))
		for _, warning := range facts[1:] {
			a.sayAny("  Warning: %s", render.Line(warning.Text))
		}
	}
	for _, problem := range diagnosis.Problems {
		a.say("%s %s", render.Bad("✗"), render.Line(problem))
	}
	marks := map[protocol.LiveResult]string{protocol.LivePassed: render.Good("✓"), protocol.LiveFailed: render.Bad("✗"), protocol.LiveSkipped: render.Faint("-")}
	for _, test := range diagnosis.Live {
		a.print(render.Strong(render.Line(view.Dotted("Live on @"+test.Account, test.Model))))
		for _, step := range test.Steps {
			a.say("  %s %s: %s", marks[step.Result], step.Name, render.Line(step.Text))
		}
		a.sayFix(test.Fix)
	}
	a.saySections(view.Withdrawn(diagnosis.Withdrawals))
	if diagnosis.OK {
		a.say("Nothing here would stop a run.")
	}
}

// sayHealth does not mark a problem as a fault if the team can run without that agent.
func (a *app) sayHealth(health protocol.AgentHealth, canRun bool) {
	name := render.Strong(string(health.Provider))
	if health.Account != "" {
		name += " @" + render.Line(health.Account)
	}
	if len(health.UsedBy) > 0 {
		name += " (" + render.Line(strings.Join(health.UsedBy, ", ")) + ")"
	}
	switch {
	case health.Problem == "":
		a.say("%s %s: %s", render.Good("✓"), name, render.Line("ready, "+health.Version+" "+health.Path))
	case canRun:
		a.say("%s %s: %s", render.Faint("-"), name, render.Line(health.Problem))
	default:
		a.say("%s %s: %s", render.Bad("✗"), name, render.Line(health.Problem))
	}
	a.sayFix(health.Fix)
	a.sayAny("  Until then its work goes to @%s.", render.Line(health.Standby))
	a.sayAny("  Warning: %s", render.Line(health.Warning))
}

func (a *app) saySandbox(c protocol.Confinement) {
	if c.Mechanism == "" {
		a.say("%s %s: off. %s", render.Faint("-"), render.Strong("sandbox"), render.Line(c.Why))
	} else {
		a.say("%s %s: %s", render.Good("✓"), render.Strong("sandbox"), c.Mechanism)
	}
	for _, gap := range c.Gaps {
		a.print(a.printer.Hang("  Open: ", "        ", gap))
	}
	a.sayAny("  To confine agents well, %s.", c.Fix)
	if c.Unanswered {
		a.say("  Until then, a start asks whether to go without.")
	}
}

func (a *app) sayFix(fix string) { a.sayAny("  Fix: %s", render.Strong(words.Exact(fix))) }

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
