package cli

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

// diffStyle is how `autodev diff` prints its files.
type diffStyle struct{ raw, stat bool }

func newDiffCommand(a *app) *cobra.Command {
	var style diffStyle
	cmd := a.jsonFlag(&cobra.Command{
		Use:   "diff [POSTS]",
		Short: "Show the team's whole change, or what changed at a post",
		Long: `Show all that the team has changed since the run began, and none of your own edits.
POSTS is one post, for what changed at it, or A..B, for all that changed between two.`,
		Example: "  autodev diff\n  autodev diff --stat\n  autodev diff 3..12\n  autodev diff 12 --raw | git apply --reverse",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) error {
			switch {
			case style.raw && style.stat:
				return usagef("--raw and --stat do not go together")
			case len(args) == 0:
				return a.teamDiff(ctx, run, style)
			}
			return a.postsDiff(ctx, run, args[0], style)
		}),
	})
	cmd.Flags().BoolVar(&style.raw, "raw", false, "print the exact bytes, for git apply")
	cmd.Flags().BoolVar(&style.stat, "stat", false, "count each file's added and deleted lines")
	return cmd
}

func (a *app) teamDiff(ctx context.Context, run *control.Run, style diffStyle) error {
	diff, err := review.TeamDiff(ctx, run, protocol.TeamDiffParams{Patch: !style.stat})
	if err != nil {
		return err
	}
	err = a.showDiff(diff, diff.Files, style, "The team has changed no file.")
	if len(diff.LeftOut) > 0 && !a.json {
		a.remark(strings.Join(render.NewPrinter(a.stderr).Section(view.LeftOut(diff.LeftOut)), "\n"))
	}
	return err
}

func (a *app) postsDiff(ctx context.Context, run *control.Run, typed string, style diffStyle) (err error) {
	params := protocol.DiffParams{Patch: true}
	where, last := "at", typed
	if from, to, isRange := strings.Cut(typed, ".."); isRange {
		where, last, params.From = "in", to, new(int64)
		if *params.From, err = parseSeq(from); err != nil {
			return err
		}
	}
	if params.Seq, err = parseSeq(last); err != nil {
		return err
	}
	diff, err := review.Diff(ctx, follow.Own(run), params)
	if err != nil {
		return err
	}
	ifEmpty := "No file changed " + where + " #" + strings.Trim(typed, "# ") + a.printer.OnRun("; `autodev checkpoints` lists the posts where some did.")
	return a.showDiff(diff, diff.Files, style, ifEmpty)
}

// remark goes to stderr, so that stdout holds nothing but the diff.
func (a *app) remark(text string) { _ = render.NewPrinter(a.stderr).Print(text) } // there is nowhere to report it

// showDiff prints a diff's files, or under --json the whole of it.
func (a *app) showDiff(diff any, files []protocol.FileDiff, style diffStyle, ifEmpty string) (err error) {
	switch {
	case a.json:
		return a.printJSON(diff)
	case len(files) == 0:
		a.remark(ifEmpty)
	case style.stat:
		return a.printer.Print(render.Stat(files))
	}
	for _, file := range files {
		if style.raw {
			_, err = io.WriteString(a.stdout, file.Patch)
		} else {
			err = a.printer.Print(render.Patch(file))
		}
		if err != nil {
			return err
		}
	}
	return nil
}
