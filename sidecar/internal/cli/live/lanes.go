package live

import (
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/cli/render"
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
	return append(rows, "  "+render.Faint("lanes: "+render.LaneTally(swarm.Lanes)))
}

func isEscalation(need protocol.Need) bool { return need.Class != "" }

// showEscalations shows each once, as they are on no thread that is followed.
func (f *Follower) showEscalations() {
	for _, need := range f.view.NeedsYou {
		if isEscalation(need) && !slices.Contains(f.escalated, need.ID) {
			f.showEscalation(need)
		}
	}
}

func (f *Follower) showEscalation(need protocol.Need) {
	f.escalated, f.shownAfter = append(f.escalated, need.ID), f.post
	f.display.endLoose()
	f.display.print(f.display.printer.FormatEscalation(need) + "\n")
}

// isLastShown reports whether an escalation is right above the footer.
func (f *Follower) isLastShown(need protocol.Need) bool {
	return f.shownAfter == f.post && f.escalated[len(f.escalated)-1] == need.ID
}
