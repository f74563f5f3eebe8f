package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

func newStatusCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "status",
		Short:   "Show where the run stands, and what needs you",
		Example: "  autodev status\n  autodev status --json | jq .needsYou",
		RunE:    a.withRun(a.status),
	})
}

func (a *app) status(_ context.Context, run *control.Run, _ []string) error {
	status, err := run.Status()
	if err == nil {
		status.LeftBehind, err = run.LeftBehind()
	}
	return a.show(status, err, func() {
		a.sayRows(view.Overview(status, setup.ConfirmedGoal(run), time.Now()))
		if status.Swarm != nil {
			a.sayTable(fmt.Sprintf("%-*s", render.LabelWidth, "Lanes"), render.Lanes(status.Swarm.Lanes, status.Alive))
		}
		a.sayRows(view.Progress(status, time.Now()))
		if len(status.NeedsYou) > 0 {
			a.say("\n%s", render.Urgent("Needs you"))
		}
		a.print(a.printer.Needs(status.NeedsYou)...)
		a.sayOtherRuns(run)
	})
}
