package view

import (
	"cmp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Actions lists what the user may ask of a run. Only those that would do
// something now have a Place; the others are still commands, which get the
// server's answer.
func Actions(run protocol.RunView) []protocol.Action {
	var this protocol.Target
	working, suspends := isWorking(run), !run.SuspendAt.IsZero()
	inHeader := func(applies bool) protocol.Place { return when(applies, protocol.PlaceHeader) }
	ifAlive := func(done string) string { return cmp.Or(when(run.Alive, done), notRunning) }
	actions := append([]protocol.Action{
		sending(protocol.MethodStart, this, protocol.Action{
			Name: "start", Label: "Start", Icon: "play", Place: inHeader(canStart(run)),
		}),
		sending(protocol.MethodResume, this, protocol.Action{
			Name: "resume", Label: "Resume", Icon: "debug-continue", Place: inHeader(working && run.Halting == protocol.Paused),
			Done: ifAlive(resumed),
		}),
		sending(protocol.MethodPause, this, protocol.Action{
			Name: "pause", Label: "Pause", Icon: "debug-pause", Place: inHeader(working && run.Halting == ""),
			Done: ifAlive(pausing),
		}),
		sending(protocol.MethodPauseAt, protocol.PauseAtParams{Until: protocol.Never}, protocol.Action{
			Name: "withdrawPauseAt", Label: "Withdraw", Hint: "Withdraw the time to pause at", Done: NoDeadline, Command: "autodev pause --at never",
		}),
		sending(protocol.MethodStop, this, protocol.Action{
			Name: "stop", Label: "Stop", Icon: "debug-stop", Place: inHeader(working && run.Halting != protocol.Idle || suspends),
			Done: cmp.Or(when(suspends, suspendCancelled), ifAlive("Stopped.")),
		}),
		sending(protocol.MethodNewRunPreview, this, protocol.Action{
			Name: "newRun", Label: "New run", Icon: "add", Place: inHeader(!working && !suspends && !run.Demo && run.AddedID == ""), Previews: true,
		}),
		sending(protocol.MethodBranchPreview, protocol.BranchParams{}, protocol.Action{
			Name: "branch", Label: "Branch…", Icon: "git-branch", Previews: true, Command: "autodev branch",
			Hint: "Make a branch of the team's change alone, for a pull request", Place: when(run.Status == protocol.Completed, protocol.PlaceNext),
		}),
		sending(protocol.MethodRestorePreview, protocol.RestorePreviewParams{}, protocol.Action{
			Name: "restoreStart", Label: "Restore to the start…", Icon: "discard", Previews: true, Command: "autodev restore 0",
		}),
		sending(protocol.MethodMergePreview, protocol.MergeParams{}, protocol.Action{
			Name: "merge", Label: "Merge…", Icon: "git-merge", Previews: true,
			Place: when(canMerge(run) && !hasStoppedToAsk(run), protocol.PlaceNext),
		}),
		retryAction(run),
		phoneAction(!run.Demo),
	}, leadActions(run.Swarm)...)
	for i, action := range actions {
		actions[i].Command = words.OnRun(action.Command, run.AddedID)
		if isReadOnly(run) && action.Name != "branch" && action.Name != "stop" {
			actions[i].Place = ""
		}
	}
	return actions
}

func canMerge(run protocol.RunView) bool {
	return run.Worktree != nil && run.Worktree.Merge != "" && !isReadOnly(run)
}

// What is said once a request has been carried out.
const (
	notRunning       = "The run is not running."
	pausing          = "The run will pause when the current turn ends."
	resumed          = "The run goes on."
	NoDeadline       = "The run has no time to pause at."
	suspendCancelled = "The suspend is cancelled."
	Retried          = "Earlier refusals are forgotten. Runs will try again now, unless a new reading shows no room."
	HandingOver      = "The lead hands over once its turn has ended."
	TakingOver       = "The first successor that can speak takes over."
	LeadReleased     = "Nobody leads now, so nothing is launched or merged."
)

// Stopped says what a stop ended.
func Stopped(result protocol.StopResult, addedID string) []protocol.Section {
	ended := linesOf(result.Ended, func(process protocol.LeftBehind) protocol.Line {
		return plain("Ended %d: %s", process.PID, words.OnOneLine(process.Command))
	})
	outcome := cmp.Or(when(result.Stopped, words.OnRun("Stopped. `autodev start` goes on from here.", addedID)), when(result.SuspendCancelled, suspendCancelled), notRunning)
	return sections(section("", append(ended, plain("%s", outcome))...))
}

func leadActions(swarm *protocol.SwarmView) (actions []protocol.Action) {
	if swarm == nil {
		return nil
	}
	heirs := withRoom(swarm.LeadView)
	for _, seat := range heirs {
		actions = append(actions, sending(protocol.MethodHandover, protocol.HandoverParams{Name: seat.Name}, protocol.Action{
			Name: "handover", Label: "Hand over to " + seat.Name, Place: protocol.PlaceLead, Done: HandingOver,
			Question: when(len(heirs) == 1, "Change the lead?"), // With several, the user is asked which.
			Hint:     successorFacts(seat, swarm.LeadView) + ". The lead ends its turn and writes a packet first.",
		}))
	}
	return append(actions,
		sending(protocol.MethodTakeover, protocol.Target{}, protocol.Action{
			Name: "takeover", Label: "Take over", Place: protocol.PlaceLead, Done: TakingOver,
			Question: "Replace the lead now?", Hint: TakingOver + " The lead writes no packet, so its intent is lost.",
		}),
		sending(protocol.MethodReleaseLead, protocol.Target{}, protocol.Action{
			Name: "releaseLead", Label: "Release the lead", Place: protocol.PlaceLead, Done: LeadReleased,
			Hint: "Nobody leads after a release, until you start the run again.",
		}),
	)
}
