package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/words"
)

func newStatusCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "status",
		GroupID: groupWatch,
		Short:   "Show where the run stands, and what needs you",
		Example: "  autodev status\n  autodev status --json | jq .needsYou",
		Args:    takes(0, 0),
		RunE:    a.withRun(a.status),
	})
}

func (a *app) status(_ context.Context, run *control.Run, _ []string) error {
	view, err := run.Status()
	if err != nil {
		return err
	}
	if view.LeftBehind, err = run.LeftBehind(); err != nil {
		return err
	}
	return show(a, view, a.sayStatus)
}

func (a *app) sayStatus(view protocol.RunView) {
	row := func(label, text string) {
		if text != "" {
			a.say("%s", a.printer.Hang(render.Faint(fmt.Sprintf("%-9s", label)), strings.Repeat(" ", 9), text))
		}
	}
	row("Status", headline(view))
	row("Why", render.Line(view.Reason))
	row("Goal", render.Line(view.Goal))
	row("Worktree", worktreeLine(view))
	if turn := view.Speaking; turn != nil {
		row("Speaking", fmt.Sprintf("%s (%s) for %s", a.printer.Author(turn.Name),
			render.Line(string(turn.Provider)+" "+turn.Model), render.Duration(time.Since(turn.Since.Time))))
	}
	if view.Capacity != nil {
		row("Account", render.CapacityLine(*view.Capacity))
	}
	if swarm := view.Swarm; swarm != nil {
		row("Lead", render.Lead(swarm.LeadView))
		a.sayRows("Lanes    ", render.Lanes(swarm.Lanes, view.Alive))
	}
	row("Spent", spent(view.Spend))
	if time.Now().Before(view.Deadline.Time) && view.Status != protocol.Completed {
		row("Pauses", view.Deadline.Local().Format(deadlineLayout))
	}
	for _, check := range view.Checks {
		outcome := checkOutcome(check)
		if view.ChecksOpening {
			outcome += " " + render.Faint("(at the start)")
		}
		row("Check", outcome)
	}
	for _, message := range view.Queued {
		row("Queued", render.Line(words.Line(message.Text)))
	}
	for _, process := range view.LeftBehind {
		row("Leftover", fmt.Sprintf("%d %s %s", process.PID, render.Line(words.Line(process.Command)), render.Faint("(autodev stop ends it)")))
	}
	if w := view.Worktree; w != nil && w.Merge != "" {
		row("Merge", render.Strong(w.Merge))
	}
	if !view.SuspendAt.IsZero() {
		row("Suspend", "at "+view.SuspendAt.Local().Format(time.TimeOnly)+" "+render.Faint("(autodev stop cancels it)"))
	}
	if view.Next != "" {
		row("Next", render.Strong(render.Line(view.Next)))
	}
	if len(view.NeedsYou) > 0 {
		a.say("\n%s", render.Urgent("Needs you"))
	}
	for _, need := range view.NeedsYou {
		a.sayNeed(need)
	}
	if slices.ContainsFunc(view.NeedsYou, isCutNotice) {
		a.say("\n%s shows notices in full.", render.Strong("autodev notice"))
	}
}

func isCutNotice(need protocol.Need) bool {
	return need.Kind == protocol.NeedNotice && strings.HasSuffix(need.Text, "…")
}

func headline(view protocol.RunView) string {
	status := render.Line(string(view.Status))
	switch {
	case view.Alive && view.Halting != "":
		return fmt.Sprintf("%s (pid %d), about to be %s", render.Good(status), view.PID, view.Halting)
	case view.Alive && !view.Until.IsZero():
		return fmt.Sprintf("%s (pid %d) until %s", render.Good(status), view.PID, view.Until.Local().Format(time.TimeOnly))
	case view.Alive:
		return fmt.Sprintf("%s (pid %d)", render.Good(status), view.PID)
	case view.Status.Active():
		return fmt.Sprintf("%s (it was %s)", render.Bad("stopped"), status)
	case view.Status == protocol.Completed:
		return render.Good(status)
	case view.Status == protocol.Errored:
		return render.Bad(status)
	case view.Status == protocol.Idle:
		return status
	default:
		return render.Urgent(status)
	}
}

func spent(spend protocol.Spend) string {
	if spend.Turns == 0 {
		return ""
	}
	text := words.Count(spend.Turns, "turn") + ", " + render.Duration(time.Duration(spend.Seconds*float64(time.Second)))
	if spend.Tokens() > 0 {
		text += ", " + render.Usage(spend.Usage)
	}
	return text
}

func checkOutcome(check protocol.CheckResult) string {
	if check.Passed {
		return render.Line(check.Name) + " " + render.Good("passed")
	}
	return fmt.Sprintf("%s %s: %s %s", render.Line(check.Name), render.Bad("failed"), render.Line(check.Problem), render.Faint(render.Line(check.Log)))
}

// sayNeed shows one item behind a gutter, so that its text cannot pass for the commands below it.
func (a *app) sayNeed(need protocol.Need) {
	if need.Kind != protocol.NeedConfirm {
		heading := fmt.Sprintf("%s %s from %s", render.Strong(need.ID), need.Kind, a.printer.Author(need.From))
		if need.Class != "" {
			heading += " " + render.Faint("("+render.Escalation(need)+")")
		}
		a.say("%s", heading)
	}
	gutter := render.Faint("│ ")
	a.say("%s", a.printer.Hang(gutter, gutter, render.Safe(need.Text)))
	if need.Action != "" {
		a.say("%s", a.printer.Hang("Action: ", "      > ", render.Exact(need.Action)))
	}
	var commands []string
	switch {
	case need.Kind == protocol.NeedGate:
		commands = []string{"autodev approve " + need.ID, "autodev deny " + need.ID}
	case need.Kind == protocol.NeedConfirm:
		commands = []string{"autodev confirm"}
	case !need.Answered:
		commands = []string{"autodev answer " + need.ID + ` "your answer"`}
	}
	if need.Holds {
		a.say("It holds the browser tools.")
		commands = append(commands, "autodev notice release "+need.ID)
	}
	a.say("→ %s", strings.Join(commands, "  or  "))
}
