package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

func newMergeCommand(a *app) *cobra.Command {
	return a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:     "merge [BRANCH]",
		GroupID: groupRun,
		Short:   "Merge the work of a --worktree run into your checkout",
		Long: `Commit what the team left uncommitted in its worktree, and merge its work into your current
branch. Your own uncommitted changes stay uncommitted. BRANCH names an archived run's.`,
		Example: "  autodev merge",
		Args:    takes(0, 1),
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
	if err != nil {
		return err
	}
	return show(a, result, func(result protocol.MergeResult) { a.saySections(view.Merged(result)) })
}

func worktreeLine(status protocol.RunView) string {
	w := status.Worktree
	switch {
	case w == nil:
		return ""
	case w.Missing && status.AddedID != "" && status.Began.IsZero(): // It is made when the run begins.
		return ""
	case w.Missing:
		return render.Urgent("missing") + "; " + words.OnRun("autodev start", status.AddedID) + " makes it from the branch " + render.Line(w.Branch)
	}
	return render.Line(w.Path) + " " + render.Faint("on "+render.Line(w.Branch))
}
