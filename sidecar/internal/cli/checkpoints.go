package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

func newCheckpointsCommand(a *app) *cobra.Command {
	cmd := a.jsonFlag(&cobra.Command{
		Use:     "checkpoints",
		Short:   "List the states of the files that can be restored",
		Example: "  autodev checkpoints",
		RunE:    a.withRun(a.checkpoints),
	})
	cmd.AddCommand(a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:     "prune",
		Short:   "Drop the checkpoints of archived runs, and damaged ones",
		Example: "  autodev checkpoints prune",
		RunE:    a.withRun(a.prune),
	})))
	return cmd
}

func (a *app) checkpoints(ctx context.Context, run *control.Run, _ []string) error {
	a.busy("Reading the checkpoints")
	list, err := review.Checkpoints(ctx, run)
	return a.show(list, err, func() {
		if len(list) == 0 {
			a.say("No checkpoints. A run keeps one as it begins, and after each turn that changes files.")
			return
		}
		a.sayTable("", a.printer.Checkpoints(list))
		a.say("")
		a.sayWrapped(a.command("autodev diff SEQ") + " shows what one changed, and " + a.command("autodev restore SEQ") + " goes back to it.")
	})
}

func (a *app) prune(ctx context.Context, run *control.Run, _ []string) error {
	if err := run.Authorize(); err != nil {
		return err
	}
	result, err := review.Prunable(ctx, run)
	if err != nil || result.Refs == 0 {
		return a.show(result, err, func() { a.say("Nothing to prune: no archived run has checkpoints, and none is damaged.") })
	}
	if err := a.agreeTo(ctx, view.Prune(result)); err != nil {
		return err
	}
	result, err = review.Prune(ctx, run)
	return a.show(result, err, func() {
		if len(result.Damaged) > 0 {
			a.say("Dropped %s.", words.Count(len(result.Damaged), "damaged checkpoint"))
		}
		if len(result.Runs) > 0 {
			a.say("Dropped the checkpoints of %s. A later `git gc` frees what they took up in .git.", words.Count(len(result.Runs), "archived run"))
		}
	})
}

// parseSeq also takes a number as the thread shows it, after "#".
func parseSeq(typed string) (int64, error) {
	seq, err := strconv.ParseInt(strings.TrimPrefix(strings.TrimSpace(typed), "#"), 10, 64)
	if err != nil || seq < 0 {
		return 0, usagef("%q is not the number of a post; `autodev checkpoints` lists them", typed)
	}
	return seq, nil
}
