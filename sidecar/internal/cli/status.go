package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/setup"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

func newStatusCommand(a *app) *cobra.Command {
	return a.jsonFlag(&cobra.Command{
		Use:     "status",
		Short:   "Show where the run stands, and what needs you",
		Example: "  autodev status\n  autodev status --json | jq .needsYou",
		RunE:    a.withRun(a.status),
	})
}

func (a *app) status(_ context.Context, run *control.Run, _ []string) error {
	status, err := run.Status()
	if err == nil {
		status.LeftBehind, err = run.LeftBehind()
	}
	return a.show(status, err, func() {
		a.sayStatus(status, setup.ConfirmedGoal(run))
		a.sayOtherRuns(run)
	})
}

// goalRows is the whole of any goal but a very long one.
func goalRows(goal string) []string {
	const shownLines, shownChars = 20, 2000
	lines := slices.DeleteFunc(strings.Split(render.Safe(words.Cut(goal, shownChars)), "\n"), func(line string) bool { return line == "" })
	if len(lines) > shownLines || utf8.RuneCountInString(goal) > shownChars {
		return append(lines[:min(len(lines), shownLines)], render.Faint("The rest is in .autodev/goal.md."))
	}
	return lines
}

func (a *app) sayStatus(status protocol.RunView, goal string) {
	a.sayRow("Run", render.Line(status.AddedID))
	a.sayRow("Status", headline(status))
	a.sayRow("Why", render.Line(view.Reason(status)))
	a.sayRow("Goal", goalRows(goal)...)
	a.sayRow("Worktree", worktreeLine(status))
	if status.Unconfined != "" {
		a.sayRow("Sandbox", render.Urgent("off.")+" "+status.Unconfined)
	}
	if turn := status.Speaking; turn != nil {
		a.sayRow("Speaking", fmt.Sprintf("%s (%s) for %s", a.printer.Author(turn.Name),
			render.Line(string(turn.Provider)+" "+turn.Model), render.Duration(time.Since(turn.Since.Time))))
	}
	if status.Capacity != nil {
		a.sayRow("Account", render.CapacityLine(*status.Capacity))
	}
	if swarm := status.Swarm; swarm != nil {
		a.sayRow("Lead", a.printer.Lead(swarm.LeadView))
		a.sayTable("Lanes    ", render.Lanes(swarm.Lanes, status.Alive))
	}
	a.saySpent(status.Spend)
	if at := view.PausesAt(status, time.Now()); !at.IsZero() {
		a.sayRow("Pauses", view.Deadline(at.Time)+" "+render.Faint("("+a.printer.OnRun("autodev pause --at never")+" withdraws it)"))
	}
	a.sayRow("Criteria", render.Criteria(status)...)
	for _, check := range status.Checks {
		outcome := render.Line(check.Name) + " " + render.Good("passed")
		if !check.Passed {
			outcome = fmt.Sprintf("%s %s: %s %s", render.Line(check.Name), render.Bad("failed"), render.Line(check.Problem), render.Faint(render.Line(check.Log)))
		}
		if check.Flaky {
			outcome += " " + render.Urgent("(flaky)")
		}
		if status.ChecksOpening {
			outcome += " " + render.Faint("(at the start)")
		}
		a.sayRow("Check", outcome)
	}
	a.sayRow("Messages", render.Messages(status)...)
	for _, process := range status.LeftBehind {
		a.sayRow("Leftover", fmt.Sprintf("%d %s %s", process.PID, render.Line(words.Line(process.Command)), render.Faint("("+a.printer.OnRun("autodev stop")+" ends it)")))
	}
	if w := status.Worktree; w != nil {
		a.sayRow("Merge", render.Strong(w.Merge))
	}
	if !status.SuspendAt.IsZero() {
		a.sayRow("Suspend", "at "+status.SuspendAt.Local().Format(time.TimeOnly)+" "+render.Faint("("+a.printer.OnRun("autodev stop")+" cancels it)"))
	}
	if view.LacksAccount(status) {
		a.sayRow("Try now", render.Strong(view.RetryCommand))
	}
	a.sayRow("Next", render.Strong(render.Line(status.Next)))
	if len(status.NeedsYou) > 0 {
		a.say("\n%s", render.Urgent("Needs you"))
	}
	for _, need := range status.NeedsYou {
		a.sayNeed(need)
	}
	if slices.ContainsFunc(status.NeedsYou, view.IsCut) {
		a.say("\n%s shows notices in full.", a.command("autodev notice"))
	}
}

// headline adds to the run's headline what only a terminal has use for.
func headline(status protocol.RunView) string {
	sign := view.Headline(status)
	text := render.Toned(sign.Tone, strings.ToLower(render.Line(sign.Label)))
	switch {
	case view.IsInterrupted(status):
		return fmt.Sprintf("%s (it was %s)", text, strings.ToLower(view.Status(status.Status).Label))
	case status.Alive && !status.Until.IsZero():
		return fmt.Sprintf("%s (pid %d) until %s", text, status.PID, status.Until.Local().Format(time.TimeOnly))
	case status.Alive:
		return fmt.Sprintf("%s (pid %d)", text, status.PID)
	}
	return text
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

func (a *app) saySpent(spend protocol.Spend) {
	if spend.Turns > 0 {
		a.sayRow("Spent", render.Spent(spend, ", "))
	}
}

// sayNeed shows one item behind a gutter, so that its text cannot pass for the commands below it.
func (a *app) sayNeed(need protocol.Need) {
	card := view.Card(need)
	if need.Kind != protocol.NeedConfirm {
		heading := fmt.Sprintf("%s %s from %s", render.Strong(need.ID), need.Kind, a.printer.Author(need.From))
		if card.Escalation != "" {
			heading += " " + render.Faint("("+render.Line(card.Escalation)+")")
		}
		a.print(heading)
	}
	gutter := render.Faint("│ ")
	a.print(a.printer.Hang(gutter, gutter, render.Safe(need.Text)))
	if need.Action != "" {
		a.print(a.printer.Hang("Action: ", "      > ", words.Exact(need.Action)))
	}
	for i, choice := range card.Choices {
		a.print(a.printer.Hang(fmt.Sprintf("Option %d: ", i+1), "          ", render.Line(choice.Label)))
	}
	for _, fact := range card.Facts {
		a.print(a.printer.Hang("", "  ", render.Fact(fact)))
	}
	a.sayAny("%s", card.Hold)
	a.say("→ %s", strings.Join(view.Commands(need), "  or  "))
}
