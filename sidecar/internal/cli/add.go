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
		Use:     "add [GOAL]",
		GroupID: groupBegin,
		Short:   "Queue a goal, to be done in a worktree when there is room",
		Long: `Queue a goal as a run of its own, in a worktree and on a branch of its own. GOAL is a
text, an issue as '#123' or its URL, or - to read it from stdin.

You are asked only about what you have not typed or agreed to: a new or changed team,
an issue's text, a pull request.`,
		Example: "  autodev add \"fix the failing tests\"\n  autodev add --after k3xq \"document the new flag\"\n  autodev add --pr '#12'\n  autodev add --pr --label bug --until 7am",
		Args:    takes(0, 1),
	}
	flags := cmd.Flags()
	flags.StringVar(&wish.After, "after", "", "wait for the run `ID` to complete, and build on its work")
	flags.StringVar(&wish.Label, "label", "", "queue every open issue that has the label `NAME`")
	flags.BoolVar(&wish.PR, "pr", false, "push the run's branch, open a pull request and tend it")
	flags.Var(&a.until, "until", "pause the whole queue at `TIME`, such as 7am, 06:30 or 2h30m")
	swarm := flags.Bool("swarm", false, "have a lead split this goal into tasks that run in parallel")
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, args []string) (err error) {
		switch {
		case len(args) > 0 && wish.Label != "":
			return usagef("give a goal or --label, not both")
		case flags.Changed("after") && wish.After == "":
			return usagef("--after is empty; `autodev runs` lists the ids")
		case len(args) > 0:
			wish.Goal, err = a.goal("add", args[0])
		case wish.Label == "":
			return usagef(`give a goal, as in: autodev add "fix the failing tests"`)
		}
		if err != nil {
			return err
		}
		if wish.Until = a.until.at; flags.Changed("swarm") {
			wish.Swarm = swarm
		}
		return a.add(ctx, run, wish)
	})
	return a.noSandboxFlag(a.yesFlag(a.jsonFlag(cmd)))
}

func (a *app) add(ctx context.Context, run *control.Run, wish queue.Wish) error {
	a.busy(busyLooking)
	plan, err := queue.Prepare(ctx, run, wish)
	a.sayWritten(protocol.InitResult{Written: plan.Written})
	if err == nil {
		err = a.askSandbox(ctx, run, &plan.Proposal.Confinement)
	}
	if err != nil {
		return err
	}
	if screen := view.Add(plan.AddPlan, protocol.AddPreviewParams{}); plan.Asks {
		err = a.agreeTo(ctx, screen)
	} else {
		a.saySections(screen.Sections)
	}
	if err != nil {
		return err
	}
	result, err := queue.Accept(ctx, run, plan, plan.Digest, a.noSandbox)
	if err != nil {
		return err
	}
	return show(a, result, func(result protocol.AddResult) {
		a.saySections(view.Added(result))
		a.say("%s shows how far each run is.", render.Strong("autodev runs"))
	})
}
