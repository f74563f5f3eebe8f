package live

import (
	"context"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/review"
)

// Summarize prints how the run that Follow showed has ended, and how to go on.
func (w *Watcher) Summarize(ctx context.Context) error {
	printer, view := w.display.printer, w.view
	lines := []string{printer.Hang("", "  ", outcome(view)+"  "+render.Safe(view.Reason))}
	row := func(label string, values ...string) {
		for _, value := range values {
			lines = append(lines, printer.Hang(render.Faint(fmt.Sprintf("  %-9s", label)), strings.Repeat(" ", 11), value))
			label = ""
		}
	}
	if view.Run != "" { // new-run may have put it away meanwhile
		row("Spent", spent(view.Spend, w.heardAt.Sub(view.Began.Time)))
	}
	switch changed, err := review.Changed(ctx, w.run); {
	case err != nil:
		row("Changed", "unknown: "+render.Line(err.Error()))
	case len(changed) == 0:
		row("Changed", "nothing")
	default:
		row("Changed", render.Changes(changed, len(changed))...)
	}
	if view.Swarm != nil && len(view.Swarm.Lanes) > 0 {
		row("Lanes", render.LaneTally(view.Swarm.Lanes))
	}
	row("Checks", checks(view.Checks)...)
	row("Notices", notices(view.NeedsYou)...)
	if tree := view.Worktree; tree != nil {
		row("Worktree", render.Line(tree.Path), render.Faint("on "+render.Line(tree.Branch)))
		if tree.Merge != "" {
			row("Merge", render.Strong(tree.Merge)+" "+render.Faint("brings all of this into your checkout"))
		}
	}
	row("Next", next(view)...)
	return printer.Print(strings.Join(lines, "\n"))
}

func outcome(view protocol.RunView) string {
	switch view.Status {
	case protocol.Completed:
		return render.Strong(render.Good("✓ Completed"))
	case protocol.Gated:
		return render.Strong(render.Urgent("▲ Needs your approval"))
	case protocol.AwaitingUser:
		return render.Strong(render.Urgent("? Needs your answer"))
	case protocol.Paused:
		return render.Strong(render.Urgent("‖ Paused"))
	case protocol.Idle:
		return render.Strong("■ Stopped")
	case protocol.Errored:
		return render.Strong(render.Bad("✗ Failed"))
	default:
		return render.Strong(render.Bad("✗ Interrupted"))
	}
}

func checks(results []protocol.CheckResult) (lines []string) {
	for _, result := range results {
		if name := render.Line(result.Name); result.Passed {
			lines = append(lines, render.Good("✓")+" "+name)
		} else {
			lines = append(lines, render.Bad("✗")+" "+name+" "+render.Faint("when last run: "+render.Line(result.Problem)))
		}
	}
	return lines
}

func notices(needs []protocol.Need) (lines []string) {
	for _, need := range needs {
		if need.Kind == protocol.NeedNotice && !need.Answered {
			lines = append(lines, render.Urgent(need.ID)+" "+render.Line(need.From+": "+need.Text))
		}
	}
	return lines
}

// next lists the commands that go on.
func next(view protocol.RunView) []string {
	command := func(text, note string) string {
		return strings.TrimSpace(render.Strong(render.Line(text)) + " " + render.Faint(note))
	}
	need, _ := blocker(view)
	switch {
	case need.Kind == protocol.NeedGate:
		return []string{command("autodev approve "+need.ID, ""), command("autodev deny "+need.ID, "")}
	case view.Next == "autodev start":
		return []string{command("autodev run", "(goes on, and watches)"), command(view.Next, "(goes on in the background)")}
	case view.Next != "":
		return []string{command(view.Next, "")}
	default:
		return nil
	}
}
