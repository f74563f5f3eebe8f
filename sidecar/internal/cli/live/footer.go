package live

import (
	"cmp"
	"slices"
	"time"

	"github.com/charmbracelet/x/ansi"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/words"
)

// activity is what the feed says of the turn or check under way.
type activity struct {
	doing string
	// check is the check that is running, and since when.
	check string
	since time.Time
	usage protocol.Usage
}

func (a *activity) hear(event protocol.Event) {
	// More than any footer shows, and little enough to draw at every frame.
	const kept = 300
	text := words.Cut(render.Line(event.Text), kept)
	switch event.Type {
	case protocol.EventTurnStart, protocol.EventTurnEnd, protocol.EventCheckEnd, protocol.EventStatus:
		*a = activity{}
	case protocol.EventCheckStart:
		*a = activity{check: render.Line(event.From), since: event.TS.Time, doing: "$ " + text}
	case protocol.EventUsage:
		a.usage = event.Usage
	case protocol.EventThinking, protocol.EventMessage:
		a.doing = cmp.Or(text, a.doing)
	case protocol.EventTool:
		a.doing = render.Line(event.Tool) + " " + text
	}
}

func (w *Watcher) footer() []string {
	printer, now := w.display.printer, time.Now()
	width, _ := printer.Size()
	var rows []string
	if w.ended {
		rows = []string{render.Strong(render.Sign(view.Ending(w.view)))}
	} else if w.prompt == nil || w.prompt.isAside {
		rows = working(printer, w.view, w.activity, now)
	}
	if w.prompt == nil || !w.prompt.isGate { // They would push what is being approved off the screen.
		rows = slices.Concat(rows, criteriaRows(w.view), laneRows(w.view.Swarm), w.waitingRows())
	}
	if w.prompt != nil {
		rows = append(rows, w.prompt.heading(printer)...)
	}
	if w.prompt != nil && w.prompt.hasKeys {
		rows = append(rows, w.prompt.replyRows(printer, cmp.Or(width, defaultWidth))...)
	} else if w.display.keys != nil {
		rows = append(rows, w.draftRows(cmp.Or(width, defaultWidth))...)
	}
	return append(rows, totals(w.view, w.activity, now, "Ctrl-C "+w.options.CtrlC, width))
}

// working is two rows: who has the run, and what they are doing.
func working(printer *render.Printer, status protocol.RunView, at activity, now time.Time) []string {
	headline := view.Headline(status)
	who, detail, doing := render.Toned(headline.Tone, headline.Label), "", cmp.Or(render.Line(status.Reason), at.doing)
	var halting string
	if status.Halting != "" {
		halting = " " + who
	}
	switch turn := status.Speaking; {
	case turn != nil:
		who, detail, doing = printer.Author(turn.Name)+halting, render.Line(view.SpeakerFacts(*turn, now)), at.doing
	case at.check != "":
		who, detail, doing = render.Strong("check "+at.check)+halting, view.Duration(now.Sub(at.since)), at.doing
	case !status.Until.IsZero():
		// Rounded up, so that it reads zero only once the wait is over.
		detail = view.Duration(status.Until.Sub(now)+time.Second-1) + " left"
	}
	return []string{render.Spinner(now) + " " + who + " " + render.Faint(detail), "  " + doing}
}

// criteriaRows lists a few criteria, and sums up many.
func criteriaRows(status protocol.RunView) (rows []string) {
	const listed = 6
	lines := view.CriteriaLines(status)
	if len(lines) > listed {
		lines = []protocol.Line{{Sign: *view.CriteriaSign(status)}}
	}
	for _, line := range lines {
		rows = append(rows, "  "+render.Statement(line))
	}
	return rows
}

// laneRows are the lanes that are under way or stuck, and a count of them all.
func laneRows(swarm *protocol.SwarmView) (rows []string) {
	const shown = 8 // keeps the footer of a large swarm on the screen
	if swarm == nil || len(swarm.Lanes) == 0 {
		return nil
	}
	quiet := []protocol.TaskState{protocol.TaskWaiting, protocol.TaskReady, protocol.TaskMerged, protocol.TaskDropped}
	busy := slices.DeleteFunc(slices.Clone(swarm.Lanes), func(lane protocol.LaneView) bool { return slices.Contains(quiet, lane.State) })
	for _, row := range render.Lanes(busy[:min(len(busy), shown)], true) {
		rows = append(rows, "  "+row)
	}
	return append(rows, "  "+render.Faint("lanes: "+render.Line(view.LaneTally(swarm.Lanes, true))))
}

// totals is the run so far. The hint gives way on a narrow terminal.
func totals(status protocol.RunView, at activity, now time.Time, hint string, width int) string {
	spend := status.Spend
	if status.Speaking != nil {
		spend = spend.Plus(protocol.Spend{Turns: 1, Seconds: now.Sub(status.Speaking.Since.Time).Seconds(), Usage: at.usage})
	}
	row := "  " + render.Faint(view.Spent(spend))
	if notices := len(openNotices(status)); notices > 0 {
		row += render.Faint(" · ") + render.Urgent(words.Count(notices, "notice"))
	}
	if hinted := row + render.Faint(" · "+hint); ansi.StringWidth(hinted) < width {
		return hinted
	}
	return row
}
