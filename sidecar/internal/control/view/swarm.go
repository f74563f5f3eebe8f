package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

var laneSigns = map[protocol.TaskState]protocol.Sign{
	protocol.TaskWaiting: {Label: "waiting", Tone: protocol.ToneFaint, Icon: "clockface", Glyph: "○"},
	protocol.TaskReady:   {Label: "ready", Tone: protocol.ToneFaint, Icon: "circle-large", Glyph: "○"},
	protocol.TaskRunning: {Label: "running", Tone: protocol.ToneActive, Icon: "loading", Glyph: "●"},
	protocol.TaskBlocked: {Label: "blocked", Tone: protocol.ToneUrgent, Icon: "warning", Glyph: "▲"},
	protocol.TaskParked:  {Label: "parked", Tone: protocol.ToneUrgent, Icon: "question", Glyph: "▲"},
	protocol.TaskDone:    {Label: "done", Tone: protocol.ToneGood, Icon: "verified", Glyph: "◆"},
	protocol.TaskMerging: {Label: "merging", Tone: protocol.ToneActive, Icon: "git-merge", Glyph: "●"},
	protocol.TaskPROpen:  {Label: "PR open", Tone: protocol.ToneGood, Icon: "git-pull-request", Glyph: "◆"},
	protocol.TaskMerged:  {Label: "merged", Tone: protocol.ToneGood, Icon: "pass-filled", Glyph: "✓"},
	protocol.TaskDropped: {Label: "dropped", Tone: protocol.ToneFaint, Icon: "circle-slash", Glyph: "○"},
}

// laneSign needs isLive because a lane keeps its task, and so its state, when the run stops.
func laneSign(state protocol.TaskState, isLive bool) protocol.Sign {
	if state == protocol.TaskRunning && !isLive {
		return protocol.Sign{Label: "stopped", Tone: protocol.ToneFaint, Icon: "debug-pause", Glyph: "○"}
	}
	return cmp.Or(laneSigns[state], protocol.Sign{Label: string(state), Icon: "circle-large", Glyph: "○"})
}

// LaneRows has a row for each lane. A row has a Host only if the lanes and the lead are on several.
func LaneRows(lanes []protocol.LaneView, leadHost string, isLive bool) (rows []protocol.LaneRow) {
	showsHosts := hasSeveralHosts(lanes, leadHost)
	for _, lane := range lanes {
		lane.Host = when(showsHosts, lane.Host)
		row := protocol.LaneRow{LaneView: lane, Sign: laneSign(lane.State, isLive), CriterionRows: CriterionRows(lane.Criteria)}
		row.AtWork = isLive && row.Sign.Tone == protocol.ToneActive
		row.Summary = Dotted(row.Sign.Label, lane.Detail)
		row.Facts = Dotted(when(lane.Capacity == "" && lane.Account != "", "@"+lane.Account), lane.Host, lane.Repo,
			when(lane.SentBack > 0, "sent back "+words.Count(lane.SentBack, "time")), CriteriaTally(lane.Criteria))
		switch lane.State {
		case protocol.TaskWaiting: // Its detail completes the word: "waiting for api".
			row.Summary = strings.TrimSpace(row.Sign.Label + " " + lane.Detail)
		case protocol.TaskRunning:
			row.IfEmpty = when(isLive, toned(protocol.ToneActive, "Setting up its worktree…"))
		case protocol.TaskBlocked:
			row.IfEmpty = plain("It could not begin. Its whole report is in the Thread tab.")
		}
		rows = append(rows, row)
	}
	return rows
}

func hasSeveralHosts(lanes []protocol.LaneView, leadHost string) bool {
	hosts := []string{leadHost}
	for _, lane := range lanes {
		hosts = append(hosts, lane.Host)
	}
	return len(slices.Compact(nonZero(hosts...))) > 1
}

// LaneTally counts lanes by state: "2 running, 1 merged".
func LaneTally(lanes []protocol.LaneView, isLive bool) string {
	var labels, elsewhere []string
	counts := map[string]int{}
	for _, lane := range lanes {
		if lane.Repo != "" && lane.State == protocol.TaskMerged && !slices.Contains(elsewhere, lane.Repo) {
			elsewhere = append(elsewhere, lane.Repo)
		}
		label := laneSign(lane.State, isLive).Label
		if counts[label]++; counts[label] == 1 {
			labels = append(labels, label)
		}
	}
	for i, label := range labels {
		labels[i] = fmt.Sprint(counts[label], " ", label)
	}
	return commas(append(labels, when(len(elsewhere) > 0, "with changes in "+strings.Join(elsewhere, " and ")))...)
}

func countMerged(lanes []protocol.LaneView) (merged, planned int) {
	for _, lane := range lanes {
		merged += when(lane.State == protocol.TaskMerged, 1)
		planned += when(lane.State != protocol.TaskDropped, 1)
	}
	return merged, planned
}

func progress(lanes []protocol.LaneView) string {
	merged, planned := countMerged(lanes)
	return cmp.Or(when(planned == 0, "no plan yet"), fmt.Sprintf("%d of %d merged", merged, planned))
}

// WhyNoLead explains a record that nobody holds.
func WhyNoLead(record protocol.LeadView, addedID string) string {
	merged, planned := countMerged(record.Lanes)
	return cmp.Or(when(len(record.Lanes) > 0 && merged == planned, "the plan is finished"), words.OnRun("autodev start", addedID)+" claims it")
}

// withRoom lists the successors that could keep the lead once they had it.
func withRoom(record protocol.LeadView) []protocol.Seat {
	return slices.DeleteFunc(slices.Clone(record.Succession), func(seat protocol.Seat) bool { return slices.Contains(record.Short, seat.Name) })
}

func leadFacts(record protocol.LeadView) string {
	next := "nobody else could lead: add a participant, or an account to the pool"
	if heirs := withRoom(record); len(heirs) > 0 {
		next = "next: " + heirs[0].Name
	} else if len(record.Succession) > 0 {
		next = "no successor's account has room"
	}
	return Dotted(when(hasSeveralHosts(record.Lanes, record.Host), record.Host), next)
}

// SuccessorFacts says where a successor would lead from.
func SuccessorFacts(seat protocol.Seat, record protocol.LeadView) string {
	account := "@" + seat.Account
	return commas(when(seat.Name != account, account), string(seat.Provider), when(seat.Host != record.Host, "on "+seat.Host),
		when(slices.Contains(record.Short, seat.Name), "no room"))
}
