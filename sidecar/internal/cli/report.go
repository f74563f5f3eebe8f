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
		Short:   "Sum up what needs you, and what was done, checked, decided and spent",
		Example: "  autodev report\n  autodev report > night.md\n  autodev report --all",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			if all {
				night, err := queue.Report(run)
				return a.showReport(&night, &night.Markdown, err)
			}
			report, err := review.Report(ctx, run)
			return a.showReport(&report, &report.Markdown, err)
		}),
	})
	cmd.Flags().BoolVar(&all, "all", false, "sum up all the project's runs on one page")
	return cmd
}

// showReport prints the field of a report that holds its Markdown, or under --json all the others.
func (a *app) showReport(report any, markdown *string, err error) error {
	if err != nil {
		return err
	}
	if a.json {
		*markdown = ""
		return a.printJSON(report)
	}
	_, err = io.WriteString(a.stdout, *markdown)
	return err
}
