package live

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
	"autodev/sidecar/internal/control/view"
)

// shownLanes keeps the footer of a large swarm on the screen.
const shownLanes = 8

// laneRows are the lanes that are under way or stuck, and a count of them all.
func laneRows(swarm *protocol.SwarmView) (rows []string) {
	if swarm == nil || len(swarm.Lanes) == 0 {
		return nil
	}
	quiet := []protocol.TaskState{protocol.TaskWaiting, protocol.TaskReady, protocol.TaskMerged, protocol.TaskDropped}
	busy := slices.DeleteFunc(slices.Clone(swarm.Lanes), func(lane protocol.LaneView) bool { return slices.Contains(quiet, lane.State) })
	for _, row := range render.Lanes(busy[:min(len(busy), shownLanes)], true) {
		rows = append(rows, "  "+row)
	}
	return append(rows, "  "+render.Faint("lanes: "+render.Line(view.LaneTally(swarm.Lanes, true))))
}

func isEscalation(need protocol.Need) bool { return need.Class != "" }

// showEscalations prints each new escalation. They are not posts, so following the thread would miss them.
func (w *Watcher) showEscalations() {
	for _, need := range w.view.NeedsYou {
		if isEscalation(need) && !slices.Contains(w.escalated, need.ID) {
			w.showEscalation(need)
		}
	}
}

func (w *Watcher) showEscalation(need protocol.Need) {
	w.escalated, w.shownAfter = append(w.escalated, need.ID), w.post
	w.display.endLoose()
	w.display.print(w.display.printer.FormatEscalation(need) + "\n")
}

// isLastShown reports whether an escalation is right above the footer.
func (w *Watcher) isLastShown(need protocol.Need) bool {
	return w.shownAfter == w.post && w.escalated[len(w.escalated)-1] == need.ID
}
