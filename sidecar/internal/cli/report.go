package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/control/review"
)

func newReportCommand(a *app) *cobra.Command {
	var all bool
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "report",
		GroupID: groupWatch,
		Short:   "Sum up what needs you, and what was done, checked, decided and spent",
		Example: "  autodev report\n  autodev report > night.md\n  autodev report --all",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			if all {
				return a.reportAll(run)
			}
			report, err := review.Report(ctx, run)
			if err != nil {
				return err
			}
			if a.json {
				report.Markdown = ""
				return a.printJSON(report)
			}
			_, err = io.WriteString(a.stdout, report.Markdown)
			return err
		}),
	})
	cmd.Flags().BoolVar(&all, "all", false, "sum up all the project's runs on one page")
	return cmd
}

func (a *app) reportAll(run *control.Run) error {
	night, err := queue.Report(run)
	if err != nil {
		return err
	}
	if a.json {
		night.Markdown = ""
		return a.printJSON(night)
	}
	_, err = io.WriteString(a.stdout, night.Markdown)
	return err
}
