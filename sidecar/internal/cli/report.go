package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
)

func newReportCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "report",
		GroupID: groupWatch,
		Short:   "Sum up what needs you, and what was done, checked, decided and spent",
		Example: "  autodev report\n  autodev report > night.md",
		Args:    takes(0, 0),
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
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
}
