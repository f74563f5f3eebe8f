package view

import (
	"cmp"
	"fmt"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// What is said once a request to the queue has been carried out.
const (
	dropped      = "Dropped. Its work is kept."
	QueueResumed = "The queue goes on. A run that a limit has paused waits for you to start it."
	// ResumeQueue is the command that lifts the queue's limits.
	ResumeQueue = "autodev runs resume"
)

// Dropped says what a drop did.
func Dropped(result protocol.StopResult) []protocol.Section {
	return append(sections(section("", plain(dropped))), Withdrawn(result.Withdrawals)...)
}

// Row completes a row, which has what only the queue knows, with the run's view.
func Row(run protocol.RunView, row protocol.RunRow, isTended bool) protocol.RunRow {
	row.Root, row.Goal, row.Status, row.Alive = run.Root, run.Goal, run.Status, run.Alive
	row.Sign, row.Reason, row.Next, row.NeedsYou = Headline(run), Reason(run), run.Next, run.NeedsYou
	isDone := run.Status == protocol.Completed
	if isDone && run.Worktree != nil && row.Pull == nil {
		row.Merge = run.Worktree.Merge
	}
	row.Facts = Dotted(
		cmp.Or(needFacts(run.NeedsYou), when(!isDone && !isWorking(run) && run.Status != protocol.Dropped, words.Line(row.Reason)), when(row.Merge != "", "ready to merge"), when(run.Merged, "merged")),
		PullFacts(row.Pull), when(row.CostUSD > 0, Dollars(row.CostUSD)))

	isArchived := !row.Current && run.AddedID == ""
	row.Actions = slices.DeleteFunc(Actions(run), func(action protocol.Action) bool {
		switch action.Name {
		case "start":
			return action.Place == "" || isArchived || run.Status == protocol.InQueue
		case "merge":
			return row.Merge == ""
		case "pause", "resume":
			return action.Place == ""
		}
		return action.Name != "stop" || action.Place == "" || !row.Current && run.SuspendAt.IsZero()
	})
	if !row.Current && !isArchived && run.Status != protocol.Dropped && (!isDone || isTended) {
		row.Actions = append(row.Actions, sending(protocol.MethodDrop, protocol.Target{}, protocol.Action{
			Name: "drop", Label: "Drop", Icon: "close", Place: protocol.PlaceHeader, Done: dropped, Command: "autodev drop " + row.ID,
			Hint: "Take it off the queue, or stop it. Its work is kept.", Question: when(isWorking(run), "Stop this run, and take it off the queue?"),
		}))
	}
	return row
}

func needFacts(needs []protocol.Need) string {
	if len(needs) == 0 {
		return ""
	}
	return words.Line(Card(needs[0]).Summary) + when(len(needs) > 1, fmt.Sprintf(" (and %d more)", len(needs)-1))
}

// PullFacts is empty until there is something to say of a pull request.
func PullFacts(pull *protocol.PullView) string {
	if pull == nil || pull.State == protocol.PullUnopened {
		return ""
	}
	return "pull request " + when(pull.Number > 0, fmt.Sprintf("#%d ", pull.Number)) + string(pull.State)
}

// Held says which limit keeps the queue from starting anything, and what lifts it. why is empty if none does.
func Held(why string) []protocol.Line {
	return when(why != "", nonZero(urgent("%s Nothing starts until you resume the queue:", why), code(ResumeQueue)))
}

// Group is where a run stands, for someone who has many.
type Group struct {
	Title string
	// phrase completes "3 runs: 2 ...", and status gives it a sign.
	phrase string
	status protocol.Status
}

// The groups.
var (
	GroupNeedsYou = Group{"Needs you", "waiting for you", protocol.AwaitingUser}
	GroupReady    = Group{"Ready to merge", "ready to merge", protocol.Completed}
	GroupFailed   = Group{"Failed", "failed", protocol.Errored}
	GroupWorking  = Group{"Working", "working", protocol.Running}
	GroupQueued   = Group{"Queued", "queued", protocol.InQueue}
	GroupDone     = Group{"Done", "done", protocol.Completed}
	GroupStopped  = Group{"Stopped", "stopped", protocol.Idle}
)

// Groups is most urgent first.
var Groups = []Group{GroupNeedsYou, GroupReady, GroupFailed, GroupWorking, GroupQueued, GroupDone, GroupStopped}

// GroupOf gives each row one group.
func GroupOf(row protocol.RunRow) Group {
	var pull protocol.PullState
	if row.Pull != nil && row.Status == protocol.Completed {
		pull = row.Pull.State
	}
	switch {
	case row.Alive:
		return GroupWorking
	case row.Status == protocol.Errored, row.Status.Active():
		return GroupFailed
	case row.Status == protocol.InQueue:
		return GroupQueued
	case row.Status == protocol.Idle, row.Status == protocol.Dropped:
		return GroupStopped
	case row.Status != protocol.Completed, pull == protocol.PullBlocked, pull == protocol.PullLeft:
		return GroupNeedsYou
	case row.Merge != "", pull == protocol.PullGreen:
		return GroupReady
	case pull != "" && !pull.Over():
		return GroupWorking
	}
	return GroupDone
}

// CostOf leaves out the past runs.
func CostOf(rows []protocol.RunRow) (usd float64) {
	for _, row := range rows {
		usd += when(!row.Past, row.CostUSD)
	}
	return usd
}

// Runs completes a list with what follows from its rows.
func Runs(list protocol.RunList) protocol.RunList {
	list.Runs, list.NeedsYou = append([]protocol.RunRow{}, list.Runs...), []protocol.RunCard{}
	counts := map[Group]int{}
	for _, row := range list.Runs {
		counts[GroupOf(row)] += when(!row.Past, 1)
		for _, need := range row.NeedsYou {
			list.NeedsYou = append(list.NeedsYou, protocol.RunCard{Run: row.ID, Goal: row.Goal, Card: Card(need)})
		}
	}
	var facts []string
	for _, group := range Groups {
		facts = append(facts, when(counts[group] > 0, fmt.Sprintf("%d %s", counts[group], group.phrase)))
	}
	list.Sign, list.Form = protocol.Sign{Label: "No run", Icon: "play"}, addForm(list.Runs)
	if i := slices.IndexFunc(Groups, func(group Group) bool { return counts[group] > 0 }); i >= 0 {
		list.Sign = Status(Groups[i].status)
		list.Sign.Label = commas(facts...)
	}
	cost := CostOf(list.Runs)
	list.Summary = Dotted(commas(facts...), when(cost > 0, "an estimated "+Dollars(cost)))
	list.Actions = []protocol.Action{
		sending(protocol.MethodAddPreview, protocol.AddPreviewParams{}, protocol.Action{
			Name: "add", Label: "Add a goal…", Icon: "add", Place: protocol.PlaceHeader, Previews: true, Command: `autodev add "your goal"`,
		}),
		sending(protocol.MethodReportAll, protocol.Target{}, protocol.Action{
			Name: "reportAll", Label: "Report", Icon: "checklist", Place: when(list.Several, protocol.PlaceHeader), Command: "autodev report --all",
		}),
		sending(protocol.MethodResumeQueue, protocol.ResumeQueueParams{}, protocol.Action{
			Name: "resumeQueue", Label: "Resume the queue", Icon: "debug-continue", Place: when(list.Held != "", protocol.PlaceNext),
			Hint: "Lift the time limit, and count the cost from nothing again.", Done: QueueResumed, Command: ResumeQueue,
		}),
		phoneAction(true),
	}
	return list
}
