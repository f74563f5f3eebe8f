package live

import (
	"context"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/review"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// Summarize prints how the run that Follow showed has ended, and how to go on.
func (w *Watcher) Summarize(ctx context.Context) error {
	printer, status := w.display.printer, w.view
	lines := []string{printer.Hang("", "  ", render.Strong(render.Sign(view.Ending(status)))+"  "+render.Safe(view.Reason(status)))}
	row := func(label string, values ...string) { lines = append(lines, printer.Row("  ", label, values...)...) }
	if status.Run != "" { // new-run may have put it away meanwhile
		row("Spent", render.Spent(status.Spend, " · "))
	}
	switch changed, err := review.Changed(ctx, w.run); {
	case err != nil:
		row("Changed", "unknown: "+render.Line(err.Error()))
	case len(changed) == 0:
		row("Changed", "nothing")
	default:
		row("Changed", render.Changes(changed, len(changed))...)
		if status.Status == protocol.Completed {
			row("Review", render.Strong(printer.OnRun("autodev diff"))+render.Faint(" shows the change, and ")+render.Strong(printer.OnRun("autodev branch"))+render.Faint(" makes a branch of it"))
		}
	}
	if status.Swarm != nil && len(status.Swarm.Lanes) > 0 {
		row("Lanes", render.Line(view.LaneTally(status.Swarm.Lanes, false)))
	}
	row("Criteria", render.Criteria(status)...)
	row("Checks", checks(status.Checks)...)
	row("Notices", notices(status)...)
	if tree := status.Worktree; tree != nil {
		row("Worktree", render.Line(tree.Path), render.Faint("on "+render.Line(tree.Branch)))
		if tree.Merge != "" {
			row("Merge", render.Strong(tree.Merge)+" "+render.Faint("brings all of this into your checkout"))
		}
	}
	row("Next", next(status)...)
	return printer.Print(strings.Join(lines, "\n"))
}

func checks(results []protocol.CheckResult) (lines []string) {
	for _, result := range results {
		name := render.Line(result.Name)
		if result.Flaky {
			name += " " + render.Urgent("(flaky)")
		}
		if result.Passed {
			lines = append(lines, render.Good("✓")+" "+name)
		} else {
			lines = append(lines, render.Bad("✗")+" "+name+" "+render.Faint("when last run: "+render.Line(result.Problem)))
		}
	}
	return lines
}

func notices(status protocol.RunView) (lines []string) {
	for _, need := range openNotices(status) {
		lines = append(lines, render.Urgent(need.ID)+" "+render.Line(need.From+": "+need.Text))
	}
	if slices.ContainsFunc(status.NeedsYou, view.IsCut) {
		lines = append(lines, render.Strong(words.OnRun("autodev notice", status.AddedID))+render.Faint(" shows them in full"))
	}
	return lines
}

// next lists the commands that go on.
func next(status protocol.RunView) []string {
	command := func(text, note string) string {
		return strings.TrimSpace(render.Strong(render.Line(words.OnRun(text, status.AddedID))) + " " + render.Faint(note))
	}
	need, _ := blocker(status)
	switch {
	case need.Kind == protocol.NeedGate:
		return []string{command("autodev approve "+need.ID, ""), command("autodev deny "+need.ID, "")}
	case status.Next == words.OnRun("autodev start", status.AddedID):
		return []string{command("autodev run", "(goes on, and watches)"), command(status.Next, "(goes on in the background)")}
	}
	return []string{command(status.Next, "")}
}
