package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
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
	if len(plan.Changes) > 0 {
		a.saySection("Your own changes stay uncommitted", pendingLines(&plan))
	}
	if err := a.agree(ctx, "Merge the run's work into "+branchName(plan.Branch)+"?"); err != nil {
		return err
	}
	a.busy("Merging")
	result, err := review.Merge(ctx, run, branch)
	if err != nil {
		return err
	}
	return show(a, result, func(result protocol.MergeResult) {
		a.saySection("Not merged, and still in the worktree", leftOutLines(result.LeftOut))
		if result.Commit == "" {
			a.say("Nothing to merge: you have all the work of %s.", render.Line(result.Branch))
		} else {
			a.say("Merged %s into %s.", render.Line(result.Branch), branchName(plan.Branch))
		}
	})
}

// sayPlace says where a start would work, and what it does with uncommitted changes.
func (a *app) sayPlace(proposal protocol.Proposal) {
	if proposal.Seed != nil {
		lines := []string{"Your checkout is left alone. The worktree gets " + copiedToWorktrees + "."}
		if len(proposal.Seed.Changes) > 0 {
			lines = append(lines, "It starts with a copy of your uncommitted changes:")
		}
		a.saySection("The run gets a worktree and a branch of its own", append(lines, pendingLines(proposal.Seed)...))
	}
	if baseline := proposal.Baseline; baseline != nil {
		whose := "your"
		if proposal.Worktree {
			whose = "the worktree's"
		}
		a.saySection("Starting commits "+whose+" uncommitted changes on "+branchName(baseline.Branch), pendingLines(baseline))
	}
}

// sayFate says what archiving a run does, or did, with its worktree.
func (a *app) sayFate(w *protocol.WorktreeView, verb string) {
	if w == nil {
		return
	}
	branch := render.Line(w.Branch)
	if w.Kept == "" {
		a.sayWrapped(fmt.Sprintf("Its worktree and the branch %s %s removed: they hold nothing that you lack.", branch, verb))
		return
	}
	if w.Missing {
		a.sayWrapped(fmt.Sprintf("Its branch %s is kept, because it %s.", branch, render.Line(w.Kept)))
	} else {
		a.sayWrapped(fmt.Sprintf("Its worktree is kept, on the branch %s, because it %s:", branch, render.Line(w.Kept)))
		a.say("  %s", render.Line(w.Path))
	}
	if w.Merge != "" {
		a.say("%s merges it, now or later.", render.Strong(render.Line(w.Merge)))
	}
}

func worktreeLine(view protocol.RunView) string {
	w := view.Worktree
	switch {
	case w == nil:
		return ""
	case w.Missing:
		return render.Urgent("missing") + "; autodev start makes it from the branch " + render.Line(w.Branch)
	}
	return render.Line(w.Path) + " " + render.Faint("on "+render.Line(w.Branch))
}
