package view

import (
	"cmp"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/words"
)

// Run is all that a person sees of a run's state.
func Run(run protocol.RunView, now time.Time) protocol.Display {
	display := protocol.Display{
		Begun: hasBegun(run), Headline: Headline(run),
		CriteriaSign: CriteriaSign(run), CriterionRows: criterionRows(run.Criteria),
		Why: when(!hasStoppedToAsk(run), Reason(run)), WayOn: wayOn(run), PausesAt: pausesAt(run, now),
		Actions: Actions(run), ChecksSign: checksSign(run), CheckRows: checkRows(run), Gauges: gauges(run),
		MessageRows: MessageRows(run), ReadSigns: readSigns(run), SandboxSign: sandboxSign(run),
	}
	display.Banner = when(run.Demo, "This is the demo: its agents are scripted, and work in a scratch folder.")
	if !display.Begun {
		// All that can wait then is a change to confirm, which the start shows and asks about.
		display.Headline, run.NeedsYou = protocol.Sign{Label: "No run", Icon: "play"}, nil
	}
	if isWorking(run) {
		display.Lull = cmp.Or(when(run.Spend.Turns == 0, "Getting ready for the first turn."), "Between turns.")
		// The composer adds the text.
		display.Actions = append(display.Actions, sending(protocol.MethodSend, protocol.SendParams{Now: true}, sendingNow(run.AddedID)))
	}
	display.ReadOnly = isReadOnly(run)
	if facts := PullFacts(run.Pull); facts != "" {
		display.PullSign = &protocol.Sign{Label: facts, Icon: "git-pull-request"}
	}
	if c := run.Capacity; c != nil && c.Level != protocol.LevelUnknown {
		display.Headroom = headroom(c.Line)
	}
	for _, need := range run.NeedsYou {
		display.Cards = append(display.Cards, Card(need))
	}
	if swarm := run.Swarm; swarm != nil {
		display.LaneRows = LaneRows(swarm.Lanes, swarm.Host, run.Alive)
		display.Progress, display.LeadRow, display.LeadFacts = progress(swarm.Lanes), leadRow(swarm.LeadView), leadFacts(swarm.LeadView)
	}
	display.Activity = activity(run, display)
	return display
}

func activity(run protocol.RunView, display protocol.Display) protocol.Sign {
	sign, atWork := display.Headline, 0
	for _, lane := range display.LaneRows {
		atWork += when(lane.AtWork, 1)
	}
	sign.Label = Dotted(sign.Label, cmp.Or(run.Speaking, &protocol.Speaking{}).Name, when(atWork > 0, words.Count(atWork, "lane")))
	sign.Tone = cmp.Or(when(sign.Tone == protocol.ToneBad, sign.Tone), when(run.Status == protocol.RateLimited, protocol.ToneUrgent))
	return sign
}

// sandboxSign vouches only for a live run, as nothing records how an earlier start was confined.
func sandboxSign(run protocol.RunView) *protocol.Sign {
	if run.Unconfined != "" {
		return &protocol.Sign{Label: "No sandbox", Tone: protocol.ToneUrgent, Icon: "warning"}
	}
	return when(run.Alive, &protocol.Sign{Label: "Sandbox on", Tone: protocol.ToneGood, Icon: "lock"})
}

var statusSigns = map[protocol.Status]protocol.Sign{
	protocol.Planning:     {Label: "Planning", Tone: protocol.ToneActive, Icon: "loading"},
	protocol.Running:      {Label: "Running", Tone: protocol.ToneActive, Icon: "loading"},
	protocol.Waiting:      {Label: "Waiting", Tone: protocol.ToneActive, Icon: "clockface"},
	protocol.RateLimited:  {Label: "Rate limited", Tone: protocol.ToneUrgent, Icon: "dashboard"},
	protocol.AwaitingUser: {Label: "Awaiting you", Tone: protocol.ToneUrgent, Icon: "question", Glyph: "?"},
	protocol.Gated:        {Label: "Gated", Tone: protocol.ToneUrgent, Icon: "shield", Glyph: "▲"},
	protocol.Paused:       {Label: "Paused", Tone: protocol.ToneUrgent, Icon: "debug-pause", Glyph: "‖"},
	protocol.InQueue:      {Label: "Queued", Icon: "list-ordered", Glyph: "…"},
	protocol.Dropped:      {Label: "Dropped", Icon: "circle-slash", Glyph: "■"},
	protocol.Idle:         {Label: "Stopped", Icon: "circle-large", Glyph: "■"},
	protocol.Errored:      {Label: "Failed", Tone: protocol.ToneBad, Icon: "error", Glyph: "✗"},
	protocol.Completed:    {Label: "Completed", Tone: protocol.ToneGood, Icon: "pass-filled", Glyph: "✓"},
}

// Status is the sign of a status as it is stored, whatever has become of the daemon.
func Status(status protocol.Status) protocol.Sign {
	return cmp.Or(statusSigns[status], protocol.Sign{Label: string(status), Icon: "circle-large"})
}

// Headline is where a run stands, in a word or two.
func Headline(run protocol.RunView) protocol.Sign {
	switch {
	case isInterrupted(run):
		return protocol.Sign{Label: "Interrupted", Tone: protocol.ToneBad, Icon: "debug-disconnect", Glyph: "✗"}
	case run.Cause == protocol.CauseRestoring:
		return protocol.Sign{Label: "Restoring", Tone: protocol.ToneActive, Icon: "loading"}
	case run.Status == protocol.Idle && !hasBegun(run):
		return protocol.Sign{Label: "Idle", Icon: "play", Glyph: "■"}
	case isWorking(run) && run.Halting == protocol.Paused:
		return protocol.Sign{Label: "Pausing", Tone: protocol.ToneUrgent, Icon: "loading"}
	case isWorking(run) && run.Halting != "":
		return protocol.Sign{Label: "Stopping", Tone: protocol.ToneUrgent, Icon: "loading"}
	}
	sign := Status(run.Status)
	if run.Status == protocol.Completed && len(run.Criteria) > 0 {
		sign.Label = rules.Outcome(run.Criteria)
	}
	return sign
}

// Reason is the run's, unless its Headline says as much.
func Reason(run protocol.RunView) string {
	return when(run.Reason != Headline(run).Label+".", run.Reason)
}

// Ending is the Headline as the last word to someone who was watching.
func Ending(run protocol.RunView) protocol.Sign {
	run.Alive = false
	sign := Headline(run)
	sign.Label = cmp.Or(when(run.Status == protocol.Gated, "Needs your approval"), when(run.Status == protocol.AwaitingUser, "Needs your answer"), sign.Label)
	return sign
}

// isInterrupted reports whether the run's daemon died while it was working.
func isInterrupted(run protocol.RunView) bool { return !run.Alive && run.Status.Active() }

func hasBegun(run protocol.RunView) bool { return run.Run != "" || run.Alive || run.Seq > 0 }

func isReadOnly(run protocol.RunView) bool { return run.Archived || run.Merged }

func isWorking(run protocol.RunView) bool { return run.Alive && run.Status.Active() }

// pausesAt is the run's deadline, or zero if that will not pause it.
func pausesAt(run protocol.RunView, now time.Time) protocol.Time {
	return when(now.Before(run.Deadline.Time) && run.Status != protocol.Completed, run.Deadline)
}

// Deadline is a time to pause at, on this machine's clock.
func Deadline(at time.Time) string { return at.Local().Format("Mon 2 Jan at 15:04") }

// blocker is the run's own gate or question, or else one of a swarm's, or else zero.
func blocker(run protocol.RunView) (found protocol.Need) {
	for _, need := range run.NeedsYou {
		if asks := need.Kind == protocol.NeedGate || need.Kind == protocol.NeedQuestion; asks && need.Class == "" {
			return need
		} else if asks && found.ID == "" {
			found = need
		}
	}
	return found
}

// isBlocked means that a start would do nothing. An escalation parks only its own tasks, so it does not count.
func isBlocked(run protocol.RunView) bool {
	need := blocker(run)
	return need.ID != "" && need.Class == ""
}

func hasStoppedToAsk(run protocol.RunView) bool {
	return blocker(run).ID != "" && (run.Status == protocol.Gated || run.Status == protocol.AwaitingUser)
}

func canStart(run protocol.RunView) bool {
	isFinished := run.Status == protocol.Completed && len(run.Queued) == 0
	return !isWorking(run) && run.SuspendAt.IsZero() && !isFinished && !isBlocked(run) && run.Cause != protocol.CauseRestoring
}

func wayOn(run protocol.RunView) string {
	waitsForUser := hasStoppedToAsk(run) || isBlocked(run)
	switch {
	case isWorking(run), run.Cause == protocol.CauseRestoring:
		return when(run.Halting == protocol.Paused, "It pauses once no turn is under way. Stop does not wait.")
	case waitsForUser && blocker(run).Kind == protocol.NeedGate:
		return "Approve or deny it to go on."
	case waitsForUser:
		return "Answer to go on."
	case run.Archived:
		return "It is archived, and can only be read."
	case run.Merged:
		return "Add a goal for more."
	case run.Status == protocol.InQueue:
		return "The queue starts it when its turn comes."
	case canStart(run):
		return "Start goes on from here."
	}
	return "A message reopens the run."
}

func checksSign(run protocol.RunView) *protocol.Sign {
	failed := slices.DeleteFunc(slices.Clone(run.Checks), func(check protocol.CheckResult) bool { return check.Passed })
	suffix := when(run.ChecksOpening, " at the start")
	if len(failed) > 0 {
		return &protocol.Sign{Label: words.Count(len(failed), "check") + " failed" + suffix, Tone: protocol.ToneBad, Icon: "error"}
	}
	if slices.ContainsFunc(run.Checks, func(check protocol.CheckResult) bool { return check.Flaky }) {
		suffix = ", flaky"
	}
	return when(len(run.Checks) > 0, &protocol.Sign{Label: words.Count(len(run.Checks), "check") + " passed" + suffix, Tone: protocol.ToneGood, Icon: "pass"})
}

func checkRows(run protocol.RunView) (rows []protocol.CheckRow) {
	for _, check := range run.Checks {
		line := CheckLine(check, run.ChecksOpening)
		line.Detail = Dotted(line.Sign.Label, line.Detail)
		line.Sign.Label, line.Text, line.Path = check.Name, when(!check.Passed, check.Problem), check.Log
		rows = append(rows, protocol.CheckRow{Line: line, Output: when(!check.Passed, block(check.Tail).Text)})
	}
	return rows
}
