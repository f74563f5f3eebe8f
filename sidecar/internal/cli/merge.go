package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

func newMergeCommand(a *app) *cobra.Command {
	return a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "merge [BRANCH]",
		Short: "Merge the work of a --worktree run into your checkout",
		Long: `Commit what the team left uncommitted in its worktree, and merge its work into your current
branch. Your own uncommitted changes stay uncommitted. BRANCH names an archived run's.`,
		Example: "  autodev merge",
		RunE:    a.withRun(a.merge),
	}))
}

func (a *app) merge(ctx context.Context, run *control.Run, args []string) error {
	branch := strings.Join(args, "")
	a.busy(busyReading)
	plan, err := review.PreviewMerge(ctx, run, branch)
	if err != nil {
		return err
	}
	allow := a.askAbout(plan.Credentials)
	if err := a.agreeTo(ctx, view.Merge(plan, branch)); err != nil {
		return err
	}
	a.busy("Merging")
	result, err := review.Merge(ctx, run, branch, allow)
	return a.show(result, err, func() { a.saySections(view.Merged(result)) })
}
