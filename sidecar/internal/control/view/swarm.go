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

var markSigns = map[protocol.MarkKind]protocol.Sign{
	protocol.MarkPlan:       {Icon: "checklist"},
	protocol.MarkLaunch:     {Icon: "play", Tone: protocol.ToneActive},
	protocol.MarkExit:       {Icon: "debug-stop"},
	protocol.MarkDone:       {Icon: "verified", Tone: protocol.ToneActive},
	protocol.MarkBlocked:    {Icon: "warning", Tone: protocol.ToneUrgent},
	protocol.MarkSentBack:   {Icon: "reply", Tone: protocol.ToneBad},
	protocol.MarkMerged:     {Icon: "git-merge", Tone: protocol.ToneGood},
	protocol.MarkCapacity:   {Icon: "dashboard"},
	protocol.MarkHandoff:    {Label: "handoff from", Icon: "arrow-swap", Tone: protocol.ToneActive},
	protocol.MarkEpoch:      {Icon: "person", Tone: protocol.ToneActive},
	protocol.MarkEscalation: {Icon: "question", Tone: protocol.ToneUrgent},
	protocol.MarkAnswer:     {Icon: "comment"},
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
		row := protocol.LaneRow{LaneView: lane, Sign: laneSign(lane.State, isLive), CriterionRows: criterionRows(lane.Criteria)}
		row.AtWork = isLive && row.Sign.Tone == protocol.ToneActive
		row.Headroom = when(lane.Capacity != "", headroom(lane.Capacity))
		row.Summary = Dotted(row.Sign.Label, lane.Detail)
		row.Facts = Dotted(when(lane.Capacity == "" && lane.Account != "", "@"+lane.Account), lane.Host, when(lane.Repo != "", "in "+lane.Repo),
			when(lane.SentBack > 0, "sent back "+words.Count(lane.SentBack, "time")), criteriaTally(lane.Criteria))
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

// LaneCount is LaneTally under its title.
func LaneCount(lanes []protocol.LaneView, isLive bool) protocol.Section {
	return section("Lanes", plain("%s", LaneTally(lanes, isLive)))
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

// leadLine says who leads, or why nobody does.
func leadLine(record protocol.LeadView, addedID string) protocol.Line {
	if merged, planned := countMerged(record.Lanes); record.Lead == "" {
		isFinished := len(record.Lanes) > 0 && merged == planned
		return protocol.Line{Text: "nobody", Detail: cmp.Or(when(isFinished, "the plan is finished"), words.OnRun("autodev start", addedID)+" claims it")}
	}
	line := named(record.Lead, fmt.Sprintf("epoch %d, %s", record.Epoch, cmp.Or(record.Capacity, "@"+record.Account)))
	if record.Down != "" {
		line.Text, line.Tone = line.Text+"; it cannot go on, because "+record.Down, protocol.ToneUrgent
	}
	return line
}

// Lead is the whole of a lead record.
func Lead(record protocol.LeadView, addedID string) []protocol.Section {
	return []protocol.Section{
		section("Lead", leadLine(record, addedID)),
		section("Next", linesOf(record.Succession, func(seat protocol.Seat) protocol.Line { return named(seat.Name, successorFacts(seat, record)) })...),
		section("Epochs", Epochs(record.Epochs)...),
		LaneCount(record.Lanes, true),
		section("Merges", plain("%s", strings.Join(record.Merges, ", "))),
		section("Asks", linesOf(record.Asks, func(ask protocol.OpenAsk) protocol.Line {
			return named(ask.ID, fmt.Sprintf("from %s to %s: %s", ask.From, ask.To, ask.Text))
		})...),
		section("Decided", Decisions(record.Decisions)...),
		spending(record.Spend),
	}
}

// Epochs says who has led, and how each came to.
func Epochs(epochs []protocol.Epoch) []protocol.Line {
	return linesOf(epochs, func(e protocol.Epoch) protocol.Line {
		line := named(e.To.Name, "on @"+e.To.Account)
		line.Detail, line.At, line.Path = fmt.Sprintf("epoch %d, {at}", e.Epoch), e.Since, e.Packet
		if e.Kind == protocol.FirstClaim {
			return line
		}
		packet := "Its packet has not been verified."
		if e.Packet == "" {
			packet = "It had no packet, so the last lead's intent is missing."
		} else if e.Acceptance != nil {
			mismatches := strings.Join(e.Acceptance.Mismatches, "; ")
			packet = cmp.Or(when(mismatches == "", "Its packet was accepted."), "Its packet was not accepted: "+mismatches+".")
		}
		line.Text += fmt.Sprintf(", after a %s%s. %s", e.Kind, when(e.Why != "", ", because "+e.Why), packet)
		return line
	})
}

// Decisions are what a swarm's agents settled themselves.
func Decisions(decisions []protocol.MadeDecision) []protocol.Line {
	const chars = 600
	short := func(text string) string { return strings.TrimRight(words.Cut(text, chars), ". ") }
	return linesOf(decisions, func(d protocol.MadeDecision) protocol.Line {
		line := named(d.From, fmt.Sprintf("chose: %s. Options: %s. Why: %s. To reverse it: %s.",
			short(d.Choice), short(strings.Join(d.Options, "; ")), short(d.Why), short(d.Reverse)))
		line.Detail, line.At = "{at}", d.TS
		return line
	})
}

// withRoom lists the successors that could keep the lead once they had it.
func withRoom(record protocol.LeadView) []protocol.Seat {
	return slices.DeleteFunc(slices.Clone(record.Succession), func(seat protocol.Seat) bool { return slices.Contains(record.Short, seat.Name) })
}

func leadRow(record protocol.LeadView) protocol.LeadRow {
	if record.Lead == "" {
		return protocol.LeadRow{Term: "Nobody leads now."}
	}
	return protocol.LeadRow{
		Term: fmt.Sprint("leads, epoch ", record.Epoch), Headroom: when(record.Capacity != "", headroom(record.Capacity)),
		Obstacle: when(record.Down != "", "It cannot go on, because "+record.Down+"."),
	}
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

// successorFacts says where a successor would lead from.
func successorFacts(seat protocol.Seat, record protocol.LeadView) string {
	account := "@" + seat.Account
	return commas(when(seat.Name != account, account), string(seat.Provider), when(seat.Host != record.Host, "on "+seat.Host),
		when(slices.Contains(record.Short, seat.Name), "no room"))
}
