package cli

import (
	"context"
	"errors"
	"strings"
	"unicode/utf8"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/live"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
)

const swarmFlagUsage = "have a lead split this goal into tasks that run in parallel"

func newRunCommand(a *app) *cobra.Command {
	var request setup.Request
	cmd := &cobra.Command{
		Use:   "run [GOAL]",
		Short: "Give the team a goal, and watch it work",
		Long: `Set up the project if need be, confirm the team, start the run and watch it. With no
GOAL, go on with the run that there is; with -, read the goal from stdin.

On a terminal, gates and questions are asked in place; --yes never approves a gate.
Ctrl-C leaves the run going. --json prints one post a line, then the final status.

It exits with 0 when the run completes, 3 when it stops for you, 1 when it fails,
and 130 on Ctrl-C.`,
		Example: "  autodev run \"fix the failing tests\"\n  autodev run --worktree \"add a --json flag\"\n  autodev run --swarm \"port the app to the new API\"\n  autodev run --until 7am \"port the tests\"\n  autodev run --yes - < task.md\n  autodev run",
		RunE: a.withRun(func(ctx context.Context, run *control.Run, args []string) (err error) {
			if request.Goal, err = a.goal("run", args); err != nil {
				return err
			}
			return a.run(ctx, run, request)
		}),
	}
	optionalFlag(cmd, &request.Swarm, "swarm", swarmFlagUsage)
	cmd.Flags().BoolVar(&request.Worktree, "worktree", false, "work in a git worktree and branch of the run's own, and leave your checkout alone")
	untilFlag(cmd, &request.Until, "pause the run at `TIME`, such as 7am, 06:30, \"mon 9:00\" or 2h30m")
	return a.noSandboxFlag(a.yesFlag(a.jsonFlag(cmd)))
}

func (a *app) run(ctx context.Context, run *control.Run, request setup.Request) error {
	request.NoSandbox = a.noSandbox
	plan, err := a.prepare(ctx, run, request)
	if err != nil {
		return err
	}
	request.NoSandbox = a.noSandbox // It may have been asked meanwhile.
	ctx, stop := untilSignal(ctx)
	defer stop()
	watcher, err := a.pursue(ctx, run, request, plan)
	if err != nil {
		return err
	}
	a.rest()
	status, err := watcher.Follow(ctx)
	left := errors.Is(err, live.ErrLeft)
	if err != nil && !left {
		return err
	}
	if a.json {
		if err := a.printJSON(status); err != nil {
			return err
		}
	}
	if left {
		a.sayLeft(status)
		return exitCode(exitInterrupted)
	}
	if err := watcher.Summarize(ctx); err != nil {
		return err
	}
	switch {
	case status.Status == protocol.Completed:
		return nil
	case status.Status == protocol.Errored || status.Status.Active(): // An active one has died.
		return exitCode(exitFailure)
	}
	return exitCode(exitStopped)
}

// goal reads the one that a command was given, if any.
func (a *app) goal(command string, args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}
	goal, err := a.text(args[0], protocol.MaxGoalBytes)
	switch goal = setup.TidyGoal(goal); {
	case err != nil:
		return "", err
	case goal == "":
		return "", usagef(`the goal is empty; give one as in: autodev %s "fix the failing tests"`, command)
	case !utf8.ValidString(goal) || strings.ContainsRune(goal, 0):
		return "", usagef("the goal is not UTF-8 text; if it comes from a file, save that as UTF-8")
	}
	return goal, nil
}

// prepare settles the goal, and has the user accept what is new.
func (a *app) prepare(ctx context.Context, run *control.Run, request setup.Request) (protocol.StartPlan, error) {
	a.busy(busyLooking)
	plan, err := setup.Prepare(ctx, run, request)
	a.sayWritten(plan.Written)
	if errors.Is(err, control.ErrNoGoal) && a.interactive() {
		if err = a.askGoal(ctx, run); err == nil {
			a.busy(busyLooking)
			plan, err = setup.Prepare(ctx, run, request)
		}
	}
	if err == nil && plan.Proposal != nil {
		err = a.askSandbox(ctx, run, &plan.Proposal.Confinement)
	}
	if err == nil && plan.Kind != protocol.StartConfirm {
		err = a.chooseSandbox(ctx, run)
	}
	if err != nil {
		return plan, err
	}
	switch plan.Kind {
	case protocol.StartJoin:
		if err = a.sayPursued("Joining", run); err == nil && run.AddedID() != "" {
			err = run.WakeQueue(ctx) // The run may wait for a watcher that has died.
		}
	case protocol.StartFinished:
		err = a.sayPursued("Finished", run)
	case protocol.StartReady:
		err = a.sayPursued("Starting", run)
		a.saySections(view.Workplace(*plan.Proposal))
	default:
		err = a.offer(ctx, run, plan)
	}
	return plan, err
}

// pursue carries out a plan. Its watcher joins before the start, and so misses nothing.
func (a *app) pursue(ctx context.Context, run *control.Run, request setup.Request, plan protocol.StartPlan) (watcher *live.Watcher, err error) {
	options := live.Options{In: a.stdin, Out: a.stdout, JSON: a.json, CtrlC: "leaves it running"}
	if plan.Kind == protocol.StartJoin && !request.Until.IsZero() {
		if _, err := run.Submit(ctx, protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(request.Until)}); err != nil {
			return nil, err
		}
		a.sayDeadline(request.Until)
	}
	if plan.Kind == protocol.StartJoin || plan.Kind == protocol.StartFinished {
		return live.Join(run.OrNext(), options)
	}
	a.busy(busyStarting)
	// A start that is cut short would leave it unknown whether a daemon runs.
	_, err = setup.Pursue(context.WithoutCancel(ctx), run, request, plan.Digest, func(archived *protocol.ArchiveResult) (err error) {
		if archived != nil {
			a.saySections(view.Archived(*archived))
			a.say("")
		}
		a.sayDeadline(request.Until)
		a.busy(busyStarting)
		watcher, err = live.Join(run.OrNext(), options)
		return err
	})
	return watcher, err
}

func (a *app) askGoal(ctx context.Context, run *control.Run) error {
	var goal string
	if err := a.ask(ctx, huh.NewText().Title("What should the team do?").Placeholder("fix the failing tests").Lines(3).Value(&goal)); err != nil {
		return err
	}
	return setup.SetGoal(run, setup.TidyGoal(goal))
}

// offer shows a team, and asks whether it should start.
func (a *app) offer(ctx context.Context, run *control.Run, plan protocol.StartPlan) error {
	screen := view.Start(plan, protocol.PrepareParams{})
	a.saySections(screen.Sections)
	if !plan.Proposal.Worktree && (plan.Earlier != nil || !begun(run)) {
		a.sayWrapped("They work in this checkout. To keep it to yourself, say no and use " + render.Strong("autodev run --worktree") + ".")
	}
	a.say("")
	return a.agree(ctx, screen.Question)
}

func begun(run *control.Run) bool {
	status, err := run.Status()
	return err == nil && status.Run != ""
}

func (a *app) sayPursued(label string, run *control.Run) error {
	status, err := run.Status()
	if err == nil {
		a.sayGoal(label, status.Goal)
	}
	return err
}

func (a *app) sayGoal(label, goal string) {
	a.say("%s\n", a.printer.Hang("", "  ", render.Strong(label+":")+" "+render.Line(goal)))
}

func (a *app) sayLeft(status protocol.RunView) {
	if !status.Alive && status.Status != protocol.InQueue {
		a.say("The run is waiting for you. %s comes back to it.", a.command("autodev run"))
		return
	}
	a.say("The run goes on in the background.\n  %s   watches it again\n  %s  stops it", a.command("autodev run"), a.command("autodev stop"))
}
