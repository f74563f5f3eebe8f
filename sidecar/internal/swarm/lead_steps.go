package swarm

import (
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// beforeLimits holds the lead back while it has nothing to do, or must hand over.
func (l *lead) beforeLimits(step rules.Step) rules.Step {
	if l.swarm.fleet.StandsBy() {
		return atWork(protocol.Time{})
	}
	l.Must(l.shareVerdict(step))
	if _, speaks := step.(rules.Speak); speaks {
		l.Accounts.Offer() // a fresh reading may call for a handover
	}
	if _, announces := step.(rules.Announce); announces {
		return step
	}
	state, work, status := l.ledger.State, l.Work(), l.Plan().Status(time.Now())
	claimWaits := state.Claim != nil && !state.Owes(l.speaker.Name) && l.Plan().Unfinished() != nil
	switch {
	case state.Restoring != nil:
		return step
	case !l.leads():
		return holdIn(status)
	case work.Handover != nil && state.Handoff == nil:
		return l.handover(*work.Handover)
	case (claimWaits || state.Resting(l.speaker.Name)) && status.Status != protocol.Waiting:
		return holdIn(status)
	case claimWaits:
		return rules.Speak{Participant: l.speaker, Rule: rules.RuleAfterWait}
	}
	return step
}

// isLeadsFault reports whether a cause to pause is the lead's own, so that another could go on.
func isLeadsFault(cause protocol.Cause) bool {
	return cause == protocol.CauseSilence || cause == protocol.CauseProvider || cause == protocol.CauseContext
}

// holdIn is the step that holds the run in the swarm's status.
func holdIn(status protocol.StatusChange) rules.Step {
	switch {
	case status.Status == protocol.Running:
		return atWork(protocol.Time{})
	case status.Status.Active():
		return rules.Sleep(status)
	}
	return rules.Stop(status)
}

func atWork(until protocol.Time) rules.Sleep {
	return rules.Sleep{Status: protocol.Running, Reason: "The lanes are at work.", Until: until}
}

// afterLimits keeps the run going for as long as anything in it moves.
func (l *lead) afterLimits(step rules.Step) rules.Step {
	switch step := step.(type) {
	case rules.Sleep:
		if l.swarm.busy() {
			return atWork(step.Until)
		}
	case rules.Stop:
		if isLeadsFault(step.Cause) && l.leads() && l.ledger.State.Claim == nil {
			l.do(protocol.Act{LeadDown: &protocol.LeadDown{Why: strings.TrimRight(step.Reason, ".")}})
			return atWork(protocol.Time{})
		}
		if l.swarm.busy() {
			// The lead's gate stops the run only once the lanes have ended.
			if step.Status == protocol.Gated && l.swarm.alerts.firstToTell(step.Next) {
				l.Tell(protocol.Alert{Kind: protocol.AlertGate, Status: protocol.Running, Text: step.Reason, Next: step.Next})
			}
			return atWork(protocol.Time{})
		}
		if step.Status == protocol.Completed {
			l.do(protocol.Act{Release: true})
		}
		return l.end(step)
	}
	return step
}

// end sends the alerts that are still due as the run stops. It marks the stop if the user has been told of it already.
func (l *lead) end(stop rules.Stop) rules.Stop {
	l.Must(l.journalMarks())
	l.Limits.End()
	l.Workspaces.RemoveMerged()
	stop.Told = (stop.Status == protocol.Gated || stop.Status == protocol.AwaitingUser) && !l.swarm.alerts.firstToTell(stop.Next)
	l.swarm.alerts.escalations()
	return stop
}
