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
		GroupID: groupWatch,
		Short:   "Show where the run stands, and what needs you",
		Example: "  autodev status\n  autodev status --json | jq .needsYou",
		Args:    takes(0, 0),
		RunE:    a.withRun(a.status),
	})
}

func (a *app) status(_ context.Context, run *control.Run, _ []string) error {
	status, err := run.Status()
	if err != nil {
		return err
	}
	if status.LeftBehind, err = run.LeftBehind(); err != nil {
		return err
	}
	defer a.sayOtherRuns(run)
	return show(a, status, func(status protocol.RunView) { a.sayStatus(status, setup.ConfirmedGoal(run)) })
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
		a.sayRow("Lead", render.Lead(swarm.LeadView))
		a.sayTable("Lanes    ", render.Lanes(swarm.Lanes, status.Alive))
	}
	a.sayRow("Spent", spent(status.Spend))
	if at := view.PausesAt(status, time.Now()); !at.IsZero() {
		a.sayRow("Pauses", at.Local().Format(deadlineLayout)+" "+render.Faint("(autodev pause --at never withdraws it)"))
	}
	for _, row := range a.printer.Row("", "Criteria", render.Criteria(status)...) {
		a.say("%s", row)
	}
	for _, check := range status.Checks {
		outcome := checkOutcome(check)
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
	if w := status.Worktree; w != nil && w.Merge != "" {
		a.sayRow("Merge", render.Strong(w.Merge))
	}
	if !status.SuspendAt.IsZero() {
		a.sayRow("Suspend", "at "+status.SuspendAt.Local().Format(time.TimeOnly)+" "+render.Faint("("+a.printer.OnRun("autodev stop")+" cancels it)"))
	}
	if view.LacksAccount(status) {
		a.sayRow("Try now", render.Strong(view.RetryCommand))
	}
	if status.Next != "" {
		a.sayRow("Next", render.Strong(render.Line(status.Next)))
	}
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
	card := view.Card(need)
	if need.Kind != protocol.NeedConfirm {
		heading := fmt.Sprintf("%s %s from %s", render.Strong(need.ID), need.Kind, a.printer.Author(need.From))
		if card.Escalation != "" {
			heading += " " + render.Faint("("+render.Line(card.Escalation)+")")
		}
		a.say("%s", heading)
	}
	gutter := render.Faint("│ ")
	a.say("%s", a.printer.Hang(gutter, gutter, render.Safe(need.Text)))
	if need.Action != "" {
		a.say("%s", a.printer.Hang("Action: ", "      > ", render.Exact(need.Action)))
	}
	for i, choice := range card.Choices {
		a.say("%s", a.printer.Hang(fmt.Sprintf("Option %d: ", i+1), "          ", render.Line(choice.Label)))
	}
	for _, fact := range a.printer.Facts(card.Facts, "") {
		a.say("%s", fact)
	}
	if card.Hold != "" {
		a.say("%s", card.Hold)
	}
	a.say("→ %s", strings.Join(view.Commands(need), "  or  "))
}
