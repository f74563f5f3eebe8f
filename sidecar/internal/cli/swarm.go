package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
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
		GroupID: groupWatch,
		Short:   "Show a swarm's tasks, each with its state, account and capacity",
		Example: "  autodev lanes\n  autodev lanes --timeline\n  autodev thread --lane api",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			if timeline {
				return a.timeline(ctx, run)
			}
			lanes, err := lead.Lanes(ctx, run)
			if err != nil {
				return err
			}
			status, err := run.Status()
			if err != nil {
				return err
			}
			return show(a, lanes, func(lanes []protocol.LaneView) { a.sayLanes(lanes, status.Alive) })
		}),
	})
	cmd.Flags().BoolVar(&timeline, "timeline", false, "list the launches, handoffs, merges and changes of lead instead")
	return cmd
}

func (a *app) timeline(ctx context.Context, run *control.Run) error {
	marks, err := lead.Timeline(ctx, run, 0)
	if err != nil {
		return err
	}
	return show(a, marks, func(marks []protocol.Mark) {
		for _, row := range render.Timeline(marks) {
			a.say("%s", a.printer.Hang("", strings.Repeat(" ", 10), row))
		}
	})
}

func (a *app) sayLanes(lanes []protocol.LaneView, isLive bool) {
	if len(lanes) == 0 {
		a.say("The lead has no plan yet.")
		return
	}
	a.sayTable("", render.Lanes(lanes, isLive))
	a.say("\n%s", render.Faint(a.printer.OnRun("autodev thread --lane TASK")+" prints a lane's thread."))
}

// sayTable prints a table under a label, with each row cut to the terminal.
func (a *app) sayTable(label string, rows []string) {
	width, _ := a.printer.Size()
	for _, row := range rows {
		if row = render.Faint(label) + row; width > 0 {
			row = ansi.Truncate(row, width, "…")
		}
		a.say("%s", row)
		label = strings.Repeat(" ", len(label))
	}
}

func newLeadCommand(a *app) *cobra.Command {
	order := func(use, short, then string, args int, do func(context.Context, *control.Run, []string) (protocol.LeadView, error)) *cobra.Command {
		return a.jsonFlag(&cobra.Command{
			Use: use, Short: short, Args: takes(args, args),
			Example: "  autodev lead " + strings.Replace(use, "NAME", "reviewer", 1),
			RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
				record, err := do(ctx, run, args)
				if err != nil {
					return err
				}
				status, err := run.Status()
				if err != nil {
					return err
				}
				return show(a, record, func(protocol.LeadView) {
					if a.say("%s", then); !status.Alive {
						a.say("The run has stopped; %s goes on.", a.command("autodev start"))
					}
				})
			}),
		})
	}
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "lead",
		GroupID: groupSteer,
		Short:   "Show who leads a swarm and who is next, or change that",
		Example: "  autodev lead\n  autodev lead handover reviewer",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			record, err := lead.Record(ctx, run)
			if err != nil {
				return err
			}
			return show(a, record, a.sayLead)
		}),
	})
	cmd.AddCommand(
		order("handover NAME", "Have the lead write its packet, and hand over to NAME", view.HandingOver, 1,
			func(ctx context.Context, run *control.Run, args []string) (protocol.LeadView, error) {
				return lead.Handover(ctx, run, args[0])
			}),
		order("takeover", "Replace the lead at once, with no packet", view.TakingOver, 0,
			func(ctx context.Context, run *control.Run, _ []string) (protocol.LeadView, error) {
				return lead.Takeover(ctx, run)
			}),
		order("release", "Give up the lead record, until the next start", view.LeadReleased, 0,
			func(ctx context.Context, run *control.Run, _ []string) (protocol.LeadView, error) {
				return lead.Release(ctx, run)
			}),
	)
	return cmd
}

func (a *app) sayLead(record protocol.LeadView) {
	a.sayRow("Lead", render.Lead(record))
	a.sayRow("Next", linesOf(record.Succession, func(seat protocol.Seat) string {
		return render.Line(seat.Name) + " " + render.Faint(render.Line(view.SuccessorFacts(seat, record)))
	})...)
	a.sayRow("Epochs", linesOf(record.Epochs, epochLine)...)
	a.sayRow("Lanes", render.Line(view.LaneTally(record.Lanes, true)))
	a.sayRow("Merges", render.Line(strings.Join(record.Merges, ", ")))
	a.sayRow("Asks", linesOf(record.Asks, func(ask protocol.OpenAsk) string {
		return render.Line(fmt.Sprintf("%s from %s to %s: %s", ask.ID, ask.From, ask.To, ask.Text))
	})...)
	a.sayRow("Decided", linesOf(record.Decisions, func(d protocol.MadeDecision) string {
		return render.Line(d.From+": "+d.Choice) + " " + render.Faint(render.Line(d.Why))
	})...)
	a.sayRow("Spent", spent(record.Spend))
}

func epochLine(epoch protocol.Epoch) string {
	how := string(epoch.Kind) + " at " + epoch.Since.Local().Format("15:04")
	if epoch.Why != "" {
		how += ", because " + epoch.Why
	}
	return fmt.Sprintf("%d %s %s", epoch.Epoch, render.Line(epoch.To.Name), render.Faint(render.Line(how)))
}

func linesOf[T any](items []T, line func(T) string) (lines []string) {
	for _, item := range items {
		lines = append(lines, line(item))
	}
	return lines
}
