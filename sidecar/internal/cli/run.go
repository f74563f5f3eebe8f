package cli

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"charm.land/huh/v2"
	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/live"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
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
		Example: "  autodev run \"fix the failing tests\"\n  autodev run --worktree \"add a --json flag\"\n  autodev run --yes - < task.md\n  autodev run",
		Args:    takes(0, 1),
		RunE:    a.withRun(a.run),
	}
	cmd.Flags().BoolVar(&a.worktree, "worktree", false, "work in a git worktree and branch of the run's own, and leave your checkout alone")
	return a.yesFlag(a.jsonFlag(cmd))
}

func (a *app) run(ctx context.Context, run *control.Run, args []string) (err error) {
	var goal string
	if len(args) > 0 {
		if goal, err = a.text(args[0], protocol.MaxGoalBytes); err != nil {
			return err
		}
		if goal = tidyGoal(goal); goal == "" || !utf8.ValidString(goal) {
			return usagef(`the goal is empty or not UTF-8 text; give one as in: autodev run "fix the failing tests"`)
		}
	}
	start, err := a.prepare(ctx, run, goal)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	follower, err := live.Join(run, live.Options{In: a.stdin, Out: a.stdout, JSON: a.json, CtrlC: "leaves it running"})
	if err != nil {
		return err
	}
	if start {
		// A start that is cut short would leave it unknown whether a daemon runs.
		if _, err := run.Start(context.WithoutCancel(ctx)); err != nil {
			return err
		}
	}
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
	view, err := run.Status()
	if err != nil {
		return false, err
	}
	confirmed, err := run.Project.Confirmed()
	if err != nil && !errors.Is(err, project.ErrUnconfirmed) {
		return false, err
	}
	pursued := tidyGoal(confirmed[project.GoalFile])
	cannotMove := a.worktree && view.Run != "" && view.Worktree == nil
	if view.Alive {
		if goal != "" && goal != pursued {
			return false, errors.New("a run is already going, with another goal: " + view.Goal +
				"\n`autodev run` watches it, `autodev send TEXT` adds to it, and `autodev stop` makes way for a new one")
		}
		if cannotMove {
			return false, control.ErrInPlace
		}
		a.sayGoal("Joining", view.Goal)
		return false, nil
	}

	if err := run.Authorize(); err != nil {
		return false, err
	}
	if err := a.setUp(ctx, run); err != nil {
		return false, err
	}
	written, err := a.ensureGoal(ctx, run, goal)
	if err != nil {
		return false, err
	}
	finished := view.Status == protocol.Completed && len(view.Queued) == 0
	switch {
	case goal == "" && finished && written == pursued:
		a.sayGoal("Finished", view.Goal)
		return false, nil
	case goal == "" && finished:
		return true, a.confirmGoal(ctx, run, written, &view)
	case goal != "" && view.Run != "" && (finished || goal != pursued):
		return true, a.confirmGoal(ctx, run, goal, &view)
	case cannotMove:
		return false, control.ErrInPlace
	case goal != "" && goal != written:
		return true, a.confirmGoal(ctx, run, goal, nil)
	}

	proposal, err := run.ProposalFor(ctx, control.Intent{Worktree: a.worktree})
	if err != nil {
		return false, err
	}
	if len(proposal.Edits) == 0 {
		a.sayGoal("Starting", view.Goal)
		a.sayPlace(proposal)
		return true, a.place(ctx, run)
	}
	if err := a.offer(ctx, run, proposal, nil); err != nil {
		return false, err
	}
	if err := a.place(ctx, run); err != nil {
		return false, err
	}
	return true, run.Confirm(proposal.Digest)
}

// place carries out --worktree. It comes before the team is confirmed, so that
// no start can take the run into the user's checkout meanwhile.
func (a *app) place(ctx context.Context, run *control.Run) error {
	if !a.worktree {
		return nil
	}
	return run.UseWorktree(ctx)
}

// ensureGoal returns the goal in goal.md. An empty file gets goal, or else the user's answer.
func (a *app) ensureGoal(ctx context.Context, run *control.Run, goal string) (string, error) {
	files, err := run.Project.Files()
	if written := tidyGoal(files[project.GoalFile]); written != "" || err != nil {
		return written, err
	}
	if goal == "" && a.interactive() {
		field := huh.NewText().Title("What should the team do?").Placeholder("fix the failing tests").Lines(3).Value(&goal)
		if err := a.ask(ctx, field); err != nil {
			return "", err
		}
	}
	if goal = tidyGoal(goal); goal == "" {
		return "", control.ErrNoGoal
	}
	return goal, run.SetGoal(goal)
}

// confirmGoal puts goal in place of the one in goal.md, archiving the earlier
// run if there is one. Nothing is written until the user has agreed.
func (a *app) confirmGoal(ctx context.Context, run *control.Run, goal string, earlier *protocol.RunView) error {
	proposal, err := run.ProposalFor(ctx, control.Intent{Afresh: earlier != nil, Worktree: a.worktree})
	if err != nil {
		return err
	}
	files, err := run.Project.Files()
	if err != nil {
		return err
	}
	if files.Digest() != proposal.Digest {
		return control.ErrEdited
	}
	files[project.GoalFile], proposal.Team.Goal = goal+"\n", goal
	proposal.Edits = slices.DeleteFunc(proposal.Edits, func(edit protocol.Edit) bool {
		return edit.Path == project.Folder+"/"+project.GoalFile
	})
	if err := a.offer(ctx, run, proposal, earlier); err != nil {
		return err
	}
	if earlier != nil {
		archived, err := run.NewRun(ctx)
		if err != nil {
			return err
		}
		a.sayArchived(archived)
		a.say("")
	}
	if err := a.place(ctx, run); err != nil {
		return err
	}
	if err := run.SetGoal(goal); err != nil {
		return err
	}
	return run.Confirm(files.Digest())
}

// offer shows a team that is able to start, and asks whether it should.
func (a *app) offer(ctx context.Context, run *control.Run, proposal protocol.Proposal, earlier *protocol.RunView) error {
	if err := run.CheckAgents(ctx, proposal.Team); err != nil {
		return err
	}
	a.sayProposal(proposal)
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

// tidyGoal gives a goal the form that it has when read back from goal.md.
func tidyGoal(text string) string {
	return strings.TrimSpace(strings.NewReplacer("\uFEFF", "", "\r\n", "\n", "\r", "\n").Replace(text))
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
