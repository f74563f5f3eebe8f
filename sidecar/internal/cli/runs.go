package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

func newRunsCommand(a *app) *cobra.Command {
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "runs",
		Short:   "List the project's runs: queued, working, waiting for you and past",
		Example: "  autodev runs\n  autodev runs --all\n  autodev runs --past 100 --json",
	})
	all := cmd.Flags().Bool("all", false, "list those of every project on this machine")
	past := cmd.Flags().Int("past", protocol.PastRuns, "list the latest `N` past runs")
	cmd.RunE = a.withRun(func(_ context.Context, run *control.Run, _ []string) error {
		if *past < 0 {
			return usagef("--past takes 0 or more")
		}
		if *all {
			lists, err := queue.ListAll(run, *past)
			return cmp.Or(a.showRuns(lists, true), err)
		}
		list, err := queue.List(run, *past)
		if err != nil {
			return err
		}
		return a.showRuns([]protocol.RunList{list}, false)
	})
	var until time.Time
	resume := &cobra.Command{
		Use:     "resume",
		Short:   "Lift the queue's time limit, and count its cost from nothing again",
		Example: "  autodev runs resume\n  autodev runs resume --until 7am",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			return a.show(protocol.Empty{}, queue.Resume(ctx, run, until), func() { a.say(view.QueueResumed) })
		}),
	}
	untilFlag(resume, &until, "pause the whole queue again at `TIME`")
	cmd.AddCommand(a.jsonFlag(resume))
	return cmd
}

func (a *app) showRuns(lists []protocol.RunList, nameProjects bool) error {
	rows := []protocol.RunRow{}
	for _, list := range lists {
		rows = append(rows, list.Runs...)
	}
	return a.show(rows, nil, func() {
		if len(rows) == 0 {
			a.say("There are no runs. %s queues one.", render.Strong(`autodev add "your goal"`))
		}
		for i, list := range lists {
			if i > 0 {
				a.say("")
			}
			if nameProjects {
				a.print(render.Strong(render.Line(list.Root)))
			}
			a.sayRuns(list)
		}
	})
}

func (a *app) sayRuns(list protocol.RunList) {
	a.sayTable("", render.Runs(list.Runs))
	if list.Older > 0 {
		a.print(render.Faint("and " + words.Count(list.Older, "older run") + ", which --past N lists"))
	}
	if list.Several {
		a.say("\n%s", list.Summary)
	}
	if !list.PausesAt.IsZero() {
		a.say("The queue pauses on %s.", view.Deadline(list.PausesAt.Time))
	}
	a.saySections([]protocol.Section{{Lines: view.Held(list.Held)}})
}

// sayOtherRuns follows a status, which is of one run.
func (a *app) sayOtherRuns(run *control.Run) {
	if a.runID != "" {
		return
	}
	if list, err := queue.List(run, 0); err == nil && list.Several && len(list.Runs) > 1 {
		a.say("\n%s: %s. %s lists them.", words.Count(len(list.Runs), "run"), list.Summary, render.Strong("autodev runs"))
	}
}

func newDropCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "drop ID",
		Short:   "Take a run off the queue, or stop it",
		Long:    "Take a run off the queue, or stop it and the tending of its pull request. Its work is kept,\nand `autodev start --run ID` brings it back.",
		Example: "  autodev drop k3xq",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			if args[0] == "" {
				return usagef("the id is empty; `autodev runs` lists them")
			}
			run, err := run.Named(args[0])
			if err != nil {
				return err
			}
			a.busy("Stopping the run")
			result, err := run.Drop(ctx)
			return a.show(result, err, func() { a.saySections(view.Dropped(result)) })
		}),
	})
}
