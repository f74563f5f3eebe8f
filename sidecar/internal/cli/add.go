package cli

import (
	"context"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/control/view"
)

func newAddCommand(a *app) *cobra.Command {
	var wish queue.Wish
	cmd := &cobra.Command{
		Use:   "add [GOAL]",
		Short: "Queue a goal, to be done in a worktree when there is room",
		Long: `Queue a goal as a run of its own, in a worktree and on a branch of its own. GOAL is a
text, an issue as '#123' or its URL, or - to read it from stdin.

You are asked only about what you have not typed or agreed to: a new or changed team,
an issue's text, a pull request.`,
		Example: "  autodev add \"fix the failing tests\"\n  autodev add --after k3xq \"document the new flag\"\n  autodev add --pr '#12'\n  autodev add --pr --label bug --until 7am",
	}
	flags := cmd.Flags()
	flags.StringVar(&wish.After, "after", "", "wait for the run `ID` to complete, and build on its work")
	flags.StringVar(&wish.Label, "label", "", "queue every open issue that has the label `NAME`")
	flags.BoolVar(&wish.PR, "pr", false, "push the run's branch, open a pull request and tend it")
	untilFlag(cmd, &wish.Until, "pause the whole queue at `TIME`, such as 7am, 06:30 or 2h30m")
	optionalFlag(cmd, &wish.Swarm, "swarm", swarmFlagUsage)
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, args []string) (err error) {
		switch {
		case len(args) > 0 && wish.Label != "":
			return usagef("give a goal or --label, not both")
		case flags.Changed("after") && wish.After == "":
			return usagef("--after is empty; `autodev runs` lists the ids")
		case len(args) == 0 && wish.Label == "":
			return usagef(`give a goal, as in: autodev add "fix the failing tests"`)
		}
		if wish.Goal, err = a.goal("add", args); err != nil {
			return err
		}
		return a.add(ctx, run, wish)
	})
	return a.noSandboxFlag(a.yesFlag(a.jsonFlag(cmd)))
}

func (a *app) add(ctx context.Context, run *control.Run, wish queue.Wish) error {
	a.busy(busyLooking)
	plan, err := queue.Prepare(ctx, run, wish)
	a.sayWritten(plan.Written)
	if err == nil {
		err = a.askSandbox(ctx, run, &plan.Proposal.Confinement)
	}
	if err != nil {
		return err
	}
	if screen := view.Add(plan.AddPlan, protocol.AddPreviewParams{}); !plan.Asks {
		a.saySections(screen.Sections)
	} else if err := a.agreeTo(ctx, screen); err != nil {
		return err
	}
	result, err := queue.Accept(ctx, run, plan, plan.Digest, a.noSandbox)
	return a.show(result, err, func() {
		a.saySections(view.Added(result))
		a.say("%s shows how far each run is.", render.Strong("autodev runs"))
	})
}
