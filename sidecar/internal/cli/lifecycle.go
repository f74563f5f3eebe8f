package cli

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/queue"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// relaunch is `autodev` with no command.
func (a *app) relaunch(ctx context.Context, run *control.Run, _ []string) error {
	a.reviveServer(ctx, run.Current())
	a.busy(busyStarting)
	started, err := queue.Relaunch(ctx, run)
	if started.Launched {
		a.say("The run had died, and is relaunched.")
	}
	return cmp.Or(err, a.status(ctx, run, nil))
}

func newStartCommand(a *app) *cobra.Command {
	return a.noSandboxFlag(a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "start",
		Short: "Start the run in the background",
		Long: `Start the run in the background, whatever stopped it. You are asked to confirm what
is new in .autodev/. An open gate or question stays open.`,
		Example: "  autodev start\n  autodev start --yes",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			// Before the user is asked to confirm anything.
			if err := run.CheckUnfinished(); err != nil && !setup.HasNextGoal(run) {
				return a.show(protocol.StartResult{}, a.chooseSandbox(ctx, run), func() {
					a.print(words.Sentence(run.Explain(cmp.Or(run.CheckNotRetired(), err)).Error()))
				})
			}
			started, err := a.start(ctx, run)
			return a.show(started, err, func() {
				if started.Launched {
					a.say("Started (pid %d). Watch it with %s.", started.PID, a.command("autodev run"))
				} else {
					a.say("The run is already running (pid %d).", started.PID)
				}
			})
		}),
	})))
}

// start has the user confirm whatever is new in .autodev/, then starts the run.
func (a *app) start(ctx context.Context, run *control.Run) (protocol.StartResult, error) {
	proposal, err := a.propose(ctx, run)
	if err != nil {
		return protocol.StartResult{}, err
	}
	if len(proposal.Edits) == 0 {
		err = a.chooseSandbox(ctx, run)
		a.saySections(view.Workplace(proposal))
	} else if err = run.MachineFor(proposal.Team, false).Check(ctx); err == nil {
		// Nobody should read and accept a team only to hear that it cannot start.
		err = a.confirm(ctx, run, proposal, view.Start(protocol.StartPlan{Proposal: &proposal}, protocol.PrepareParams{}))
	}
	if err != nil {
		return protocol.StartResult{}, err
	}
	a.busy(busyStarting)
	return run.Start(ctx)
}

func newPauseCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "pause",
		Short:   "Pause the run when the current turn ends, or at a time",
		Example: "  autodev pause\n  autodev pause --at 7am\n  autodev pause --at never",
	}
	at := cmd.Flags().String("at", "", "pause at `TIME` instead, as with run --until; never withdraws the time")
	cmd.RunE = a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
		if cmd.Flags().Changed("at") {
			return a.pauseAt(ctx, run, *at)
		}
		return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestPause}))
	})
	return a.jsonFlag(cmd)
}

func (a *app) pauseAt(ctx context.Context, run *control.Run, text string) error {
	at, err := setup.ParsePauseAt(text, time.Now())
	if err != nil {
		return usagef("--at: %v", err)
	}
	receipt, err := run.Submit(ctx, protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(at)})
	return a.show(receipt, err, func() {
		if a.sayDeadline(at); at.IsZero() {
			a.say(view.NoDeadline)
		}
	})
}

// sayDeadline says how a time to pause at was read.
func (a *app) sayDeadline(at time.Time) {
	if !at.IsZero() {
		a.say("The run pauses on %s, in %s.\n", view.Deadline(at), view.Duration(time.Until(at).Round(time.Second)))
	}
}

func newResumeCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "resume",
		Short:   "Withdraw a pause that has not taken effect",
		Long:    "Withdraw a pause that has not taken effect. It launches nothing: `autodev start` does.",
		Example: "  autodev resume",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			return a.showReceipt(run.Submit(ctx, protocol.Request{Kind: protocol.RequestResume}))
		}),
	})
}

func newStopCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "stop",
		Short:   "End the turn now, and whatever agents left running",
		Long:    "End the current turn now, and any process that agents left running. Files stay as they are.",
		Example: "  autodev stop",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			a.busy("Stopping the run")
			result, err := run.Stop(ctx)
			return a.show(result, err, func() { a.saySections(view.Stopped(result, run.AddedID())) })
		}),
	})
}

func newNewRunCommand(a *app) *cobra.Command {
	return a.yesFlag(a.jsonFlag(&cobra.Command{
		Use:   "new-run",
		Short: "Archive the thread, goal and memory, and begin afresh",
		Long: `Move the thread, the feed and any unread messages to an archive, copy the goal and the
memory there, and remove its entries. Your files and commits are not touched. The run's
worktree, if it has one, is removed only if it holds nothing that you lack.`,
		Example: "  autodev new-run",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, _ []string) error {
			result, err := a.newRun(ctx, run)
			return a.show(result, err, func() {
				a.saySections(view.Archived(result))
				a.say("Next: %s", render.Strong(run.FirstCommand()))
			})
		}),
	}))
}

// newRun asks, then archives the run. It refuses a live one.
func (a *app) newRun(ctx context.Context, run *control.Run) (protocol.ArchiveResult, error) {
	if err := run.Authorize(); err != nil {
		return protocol.ArchiveResult{}, err
	}
	if run.AddedID() != "" {
		return protocol.ArchiveResult{}, control.ErrAdded
	}
	// A run too damaged to have a status is one that needs archiving.
	if status, err := run.Status(); err == nil && status.Alive {
		return protocol.ArchiveResult{}, errors.New("the run is still running; run `autodev stop` first")
	}
	// With --yes nobody is asked, and the result says what became of the worktree.
	if !a.yes {
		worktree, _ := run.WorktreeFate(ctx) // A damaged record must not keep the user from a new run.
		if err := a.agreeTo(ctx, view.NewRun(worktree)); err != nil {
			return protocol.ArchiveResult{}, err
		}
	}
	return run.NewRun(ctx)
}
