package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
)

func newRestoreCommand(a *app) *cobra.Command {
	var target protocol.RestoreTarget
	cmd := a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "restore [SEQ]",
		Short: "Put the files back as they were at a checkpoint",
		Long: `Put the files back as they were at a post, or with 0 as the run found them. It shows
what will change and asks, saves all that it replaces, and leaves the run paused.
Ignored files such as .env come back too. Commits, the thread and the memory stay as they are.`,
		Example: "  autodev restore 12\n  autodev restore 0 --ignored\n  autodev restore --undo",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) (err error) {
			if target.Undo == (len(args) == 1) {
				return usagef("give either a checkpoint's number, which `autodev checkpoints` lists, or --undo")
			}
			if target.Undo && target.Ignored {
				return usagef("--undo takes back the whole of the last restore; leave out --ignored")
			}
			if !target.Undo {
				if target.Seq, err = parseSeq(args[0]); err != nil {
					return err
				}
			}
			return a.restore(ctx, run, target)
		}),
	}))
	cmd.Flags().BoolVar(&target.Undo, "undo", false, "bring back the files as they were before the last restore")
	cmd.Flags().BoolVar(&target.Ignored, "ignored", false, "bring back only ignored files, such as .env, and leave the team's work alone")
	return cmd
}

func (a *app) restore(ctx context.Context, run *control.Run, target protocol.RestoreTarget) error {
	a.busy(busyReading)
	preview, err := review.PreviewRestore(ctx, run, target)
	if err != nil {
		return err
	}
	wasLive := preview.Live
	// A run is not paused for a question that cannot be answered.
	if a.yes || a.interactive() {
		if preview, err = a.quiesce(ctx, run, preview); err != nil {
			return err
		}
	}
	if !target.Undo && preview.Seq != target.Seq {
		a.say("No file changed at #%d, so its checkpoint is %d.", target.Seq, preview.Seq)
	}
	if screen := view.Restore(preview); screen.Accept != nil || preview.Live {
		if err := a.agreeTo(ctx, screen); errors.Is(err, errDeclined) {
			return fmt.Errorf("%w; `autodev start` goes on with the run", err)
		} else if err != nil {
			return err
		}
	}
	a.busy("Restoring the files")
	result, err := review.Restore(ctx, run, target, preview.Digest)
	if err == nil && wasLive && !result.Restored {
		defer a.say("The run is paused; %s goes on.", a.command("autodev start"))
	}
	return a.show(result, err, func() {
		a.saySections(view.Restored(result))
		if result.Restored {
			a.sayWrapped(a.command("autodev restore --undo") + " takes this back, and " + a.command("autodev start") + " goes on from here.")
		}
	})
}

// quiesce pauses a run that may still write files, and then looks again.
func (a *app) quiesce(ctx context.Context, run *control.Run, preview protocol.RestorePreview) (protocol.RestorePreview, error) {
	if !preview.Live {
		return preview, nil
	}
	a.sayWrapped("Pausing the run, which first ends its turn. To end the turn now, run " + a.command("autodev stop") + " in another terminal.")
	a.busy("Waiting for the turn to end")
	waiting, stop := signal.NotifyContext(ctx, os.Interrupt)
	err := review.Quiesce(waiting, run)
	if stop(); errors.Is(err, context.Canceled) {
		return preview, errors.New("nothing was restored, and the run is not paused for it")
	} else if err != nil {
		return preview, err
	}
	a.busy(busyReading)
	return review.PreviewRestore(ctx, run, preview.RestoreTarget)
}
