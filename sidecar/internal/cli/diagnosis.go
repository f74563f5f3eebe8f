package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

func (a *app) sayDiagnosis(diagnosis protocol.Diagnosis) {
	for _, health := range diagnosis.Agents {
		name := render.Strong(string(health.Provider))
		if health.Account != "" {
			name += " @" + render.Line(health.Account)
		}
		if len(health.UsedBy) > 0 {
			name += " (" + render.Line(strings.Join(health.UsedBy, ", ")) + ")"
		}
		if health.Problem == "" {
			a.say("%s %s: %s", render.Good("✓"), name, render.Line("ready, "+health.Version+" "+health.Path))
		} else {
			mark := render.Bad("✗")
			if diagnosis.OK {
				mark = render.Faint("-") // the team does without it
			}
			a.say("%s %s: %s", mark, name, render.Line(health.Problem))
		}
		if health.Fix != "" {
			a.say("  Fix: %s", render.Strong(render.Exact(health.Fix)))
		}
		if health.Standby != "" {
			a.say("  Until then its work goes to @%s.", render.Line(health.Standby))
		}
		if health.Warning != "" {
			a.say("  Warning: %s", render.Line(health.Warning))
		}
	}
	a.saySandbox(diagnosis.Sandbox)
	a.sayPhone(diagnosis.Phone)
	for _, problem := range diagnosis.Problems {
		a.say("%s %s", render.Bad("✗"), render.Line(problem))
	}
	for _, test := range diagnosis.Live {
		a.sayLiveTest(test)
	}
	if diagnosis.OK {
		a.say("Nothing here would stop a run.")
	}
}

func (a *app) sayLiveTest(test protocol.LiveTest) {
	a.say("%s", render.Strong(render.Line(view.Dotted("Live on @"+test.Account, test.Model))))
	marks := map[protocol.LiveResult]string{protocol.LivePassed: render.Good("✓"), protocol.LiveFailed: render.Bad("✗"), protocol.LiveSkipped: render.Faint("-")}
	for _, step := range test.Steps {
		a.say("  %s %s: %s", marks[step.Result], step.Name, render.Line(step.Text))
	}
	if test.Fix != "" {
		a.say("  Fix: %s", render.Strong(render.Exact(test.Fix)))
	}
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
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	a.busy("Taking the turns")
	if err := live.Take(ctx, diagnosis); ctx.Err() == nil {
		return err
	}
	return errors.New("the live test was stopped")
}
