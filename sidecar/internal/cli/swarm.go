package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/lead"
	"autodev/sidecar/internal/control/view"
)

func newLanesCommand(a *app) *cobra.Command {
	var timeline bool
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "lanes",
		Short:   "Show a swarm's tasks, each with its state, account and capacity",
		Example: "  autodev lanes\n  autodev lanes --timeline\n  autodev thread --lane api",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			if timeline {
				marks, err := lead.Timeline(ctx, run, 0)
				return a.show(marks, err, func() {
					for _, row := range render.Timeline(marks) {
						a.print(a.printer.Hang("", strings.Repeat(" ", 10), row))
					}
				})
			}
			lanes, err := lead.Lanes(ctx, run)
			if err != nil {
				return err
			}
			status, err := run.Status()
			return a.show(lanes, err, func() { a.sayLanes(lanes, status.Alive) })
		}),
	})
	cmd.Flags().BoolVar(&timeline, "timeline", false, "list the launches, handoffs, merges and changes of lead instead")
	return cmd
}

func (a *app) sayLanes(lanes []protocol.LaneView, isLive bool) {
	if len(lanes) == 0 {
		a.say("The lead has no plan yet.")
		return
	}
	a.sayTable("", render.Lanes(lanes, isLive))
	a.say("\n%s", render.Faint(a.printer.OnRun("autodev thread --lane TASK")+" prints a lane's thread."))
}

func newLeadCommand(a *app) *cobra.Command {
	order := func(use, short, then string, do func(context.Context, *control.Run, []string) (protocol.LeadView, error)) *cobra.Command {
		return a.jsonFlag(&cobra.Command{
			Use: use, Short: short,
			Example: "  autodev lead " + strings.Replace(use, "NAME", "reviewer", 1),
			RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
				record, err := do(ctx, run, args)
				if err != nil {
					return err
				}
				status, err := run.Status()
				return a.show(record, err, func() {
					if a.print(then); !status.Alive {
						a.say("The run has stopped; %s goes on.", a.command("autodev start"))
					}
				})
			}),
		})
	}
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "lead",
		Short:   "Show who leads a swarm and who is next, or change that",
		Example: "  autodev lead\n  autodev lead handover reviewer",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			record, err := lead.Record(ctx, run)
			return a.show(record, err, func() { a.sayRows(view.Lead(record, run.AddedID())) })
		}),
	})
	cmd.AddCommand(
		order("handover NAME", "Have the lead write its packet, and hand over to NAME", view.HandingOver,
			func(ctx context.Context, run *control.Run, args []string) (protocol.LeadView, error) {
				return lead.Handover(ctx, run, args[0])
			}),
		order("takeover", "Replace the lead at once, with no packet", view.TakingOver,
			func(ctx context.Context, run *control.Run, _ []string) (protocol.LeadView, error) {
				return lead.Takeover(ctx, run)
			}),
		order("release", "Give up the lead record, until the next start", view.LeadReleased,
			func(ctx context.Context, run *control.Run, _ []string) (protocol.LeadView, error) {
				return lead.Release(ctx, run)
			}),
	)
	return cmd
}
