package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"unicode/utf8"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/live"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
)

// exitInterrupted is what shells report for Ctrl-C. It is not zero, so that
// `autodev run && deploy` never goes on from a run that has not completed.
const exitInterrupted = 130

func newRunCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "run [GOAL]",
		GroupID: groupBegin,
		Short:   "Give the team a goal, and watch it work",
		Long: `Set up the project if need be, confirm the team, start the run and watch it. With no
GOAL, go on with the run that there is; with -, read the goal from stdin.

On a terminal, gates and questions are asked in place; --yes never approves a gate.
Ctrl-C leaves the run going. --json prints one post a line, then the final status.

It exits with 0 when the run completes, 3 when it stops for you, 1 when it fails,
and 130 on Ctrl-C.`,
		Example: "  autodev run \"fix the failing tests\"\n  autodev run --worktree \"add a --json flag\"\n  autodev run --swarm \"port the app to the new API\"\n  autodev run --until 7am \"port the tests\"\n  autodev run --yes - < task.md\n  autodev run",
		Args:    takes(0, 1),
		RunE:    a.withRun(a.run),
	}
	cmd.Flags().BoolVar(&a.worktree, "worktree", false, "work in a git worktree and branch of the run's own, and leave your checkout alone")
	cmd.Flags().BoolVar(&a.swarm, "swarm", false, "have a lead split the goal into tasks that run in parallel")
	cmd.Flags().Var(&a.until, "until", "pause the run at `TIME`, such as 7am, 06:30, \"mon 9:00\" or 2h30m")
	return a.yesFlag(a.jsonFlag(cmd))
}

func (a *app) run(ctx context.Context, run *control.Run, args []string) (err error) {
	var goal string
	if len(args) > 0 {
		if goal, err = a.text(args[0], protocol.MaxGoalBytes); err != nil {
			return err
		}
		if goal = control.TidyGoal(goal); goal == "" {
			return usagef(`the goal is empty; give one as in: autodev run "fix the failing tests"`)
		}
		if !utf8.ValidString(goal) || strings.ContainsRune(goal, 0) {
			return usagef("the goal is not UTF-8 text; if it comes from a file, save that as UTF-8")
		}
	}
	start, err := a.prepare(ctx, run, goal)
	if err != nil {
		return err
	}
	if err := a.setDeadline(ctx, run); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	follower, err := live.Join(run, live.Options{In: a.stdin, Out: a.stdout, JSON: a.json, CtrlC: "leaves it running"})
	if err != nil {
		return err
	}
	if start {
		a.busy(busyStarting)
		// A start that is cut short would leave it unknown whether a daemon runs.
		if _, err := run.Start(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
	a.rest()
	view, err := follower.Follow(ctx)
	left := errors.Is(err, live.ErrLeft)
	if err != nil && !left {
		return err
	}
	if a.json {
		if err := a.printJSON(view); err != nil {
			return err
		}
	}
	if left {
		a.sayLeft(view)
		return exitCode(exitInterrupted)
	}
	if err := follower.Summarize(ctx); err != nil {
		return err
	}
	return exitFor(view.Status)
}

// prepare settles the goal and has the team confirmed. It reports whether the
// run must then be started.
func (a *app) prepare(ctx context.Context, run *control.Run, goal string) (start bool, err error) {
	wish := control.Wish{Goal: goal, Worktree: a.worktree, Swarm: a.swarm}
	a.busy(busyLooking)
	opening, err := run.Prepare(ctx, wish)
	a.sayWritten(protocol.InitResult{Written: opening.Written})
	if errors.Is(err, control.ErrNoGoal) && a.interactive() {
		if err = a.askGoal(ctx, run); err == nil {
			a.busy(busyLooking)
			opening, err = run.Prepare(ctx, wish)
		}
	}
	if err != nil {
		return false, err
	}
	switch opening.Kind {
	case protocol.StartJoin:
		return false, a.sayPursued("Joining", run)
	case protocol.StartFinished:
		return false, a.sayPursued("Finished", run)
	case protocol.StartReady:
		err = a.sayPursued("Starting", run)
		a.sayPlace(*opening.Proposal)
	default:
		err = a.offer(ctx, run, opening)
	}
	if err != nil {
		return false, err
	}
	a.busy(busyStarting)
	archived, err := run.Accept(ctx, wish, opening.Digest)
	if archived != nil {
		a.sayArchived(*archived)
		a.say("")
	}
	return true, err
}

func (a *app) askGoal(ctx context.Context, run *control.Run) error {
	var goal string
	if err := a.ask(ctx, huh.NewText().Title("What should the team do?").Placeholder("fix the failing tests").Lines(3).Value(&goal)); err != nil {
		return err
	}
	return run.SetGoal(control.TidyGoal(goal))
}

// offer shows a team, and asks whether it should start.
func (a *app) offer(ctx context.Context, run *control.Run, opening protocol.StartPlan) error {
	proposal, earlier := *opening.Proposal, opening.Earlier
	a.sayProposal(proposal)
	if opening.ReplacedGoal != "" {
		a.sayWrapped(render.Urgent("This goal replaces another in .autodev/goal.md.") + " A copy of that one will be kept as:")
		a.say("  %s", render.Line(opening.ReplacedGoal))
	}
	if !proposal.Worktree && (earlier != nil || !begun(run)) {
		a.sayWrapped("They work in this checkout. To keep it to yourself, say no and use " + render.Strong("autodev run --worktree") + ".")
	}
	a.say("")
	if earlier == nil {
		return a.agree(ctx, "Start the run?")
	}
	a.saySection("The earlier run goes to the archive, as with autodev new-run", []string{
		render.Line(earlier.Goal) + " " + render.Faint("("+render.Line(string(earlier.Status))+")"),
	})
	a.foretellFate(ctx, run)
	return a.agree(ctx, "Archive the earlier run and start?")
}

func begun(run *control.Run) bool {
	view, err := run.Status()
	return err == nil && view.Run != ""
}

func (a *app) sayPursued(label string, run *control.Run) error {
	view, err := run.Status()
	if err == nil {
		a.sayGoal(label, view.Goal)
	}
	return err
}

func (a *app) sayGoal(label, goal string) {
	a.say("%s\n", a.printer.Hang("", "  ", render.Strong(label+":")+" "+render.Line(goal)))
}

func (a *app) sayLeft(view protocol.RunView) {
	if !view.Alive {
		a.say("The run is waiting for you. %s comes back to it.", render.Strong("autodev run"))
		return
	}
	a.say("The run goes on in the background.\n  %s   watches it again\n  %s  stops it", render.Strong("autodev run"), render.Strong("autodev stop"))
}

// exitFor is how run ends, once the daemon is gone. An active status means that it died.
func exitFor(status protocol.Status) error {
	switch {
	case status == protocol.Completed:
		return nil
	case status == protocol.Errored || status.Active():
		return exitCode(exitFailure)
	default:
		return exitCode(exitStopped)
	}
}
