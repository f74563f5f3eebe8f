package swarm

import (
	"cmp"
	"context"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// lead has the run's engine speak for whoever leads, and hold the status of the whole swarm.
type lead struct {
	*thread
	// relayed is the last post of its thread that it has looked at for a lead on another machine.
	relayed int64
	// stopped is set once the run has stopped on another machine.
	stopped *rules.Stop
	// everyone is the team of the last Job, from which the auditor is chosen.
	everyone protocol.Team
}

// Job has whoever leads work in the run's checkout, which must stay on the branch where lanes land.
func (l *lead) Job() (engine.Job, error) {
	team, err := l.shareTeam()
	if err != nil {
		return engine.Job{}, err
	}
	workspace := engine.Workspace{Head: engine.StayOnBranch, ForChecks: l.placeForChecks}
	if l.offers != nil {
		workspace.Head = engine.LeaveHead
	}
	workspace.Dir, err = l.Run.Checkout()
	job := l.job(team, workspace, l)
	l.everyone = job.Team
	return job, err
}

// Choose keeps the run in the status of the whole swarm while the lead has nothing to do.
func (l *lead) Choose(proposed rules.Step, limit func(rules.Step) rules.Step) rules.Step {
	if _, audits := proposed.(rules.RunAudit); audits {
		proposed = rules.RunAudit{Auditor: rules.Auditor(l.everyone, l.ledger.State.Claim.From)}
	}
	return l.settle(limit(l.steer(proposed)))
}

// Role makes a participant the lead, and shows the audit what has landed in other repositories.
func (l *lead) Role(turn engine.Turn, role engine.Role) engine.Role {
	role.ReadDirs = l.readDirs()
	if role.Name == protocol.RoleAudit {
		role.Prompt += l.briefs.AuditNews(l.landedElsewhere())
		return role
	}
	role.Name, role.Refuse = protocol.RoleLead, l.admit
	role.Brief = l.briefs.Lead(turn.Team, turn.Self, turn.Memory, l.term)
	role.Prompt += "\n" + l.briefs.LeadNews(turn.Unread, read(l.host, func(s *plan.State) protocol.LeadView { return s.Record(time.Now()) }))
	role.AddTools(l.tools(turn)...)
	return role
}

// Prepare brings the lead's thread and the swarm's log up to date with each other.
func (l *lead) Prepare(ctx context.Context) error {
	// The run has its id, and lanes their baseline, only once its engine has started.
	if l.log == nil {
		l.shareTime()
		if err := l.begin(ctx, l.ledger.State.Begin.Run); err != nil {
			return err
		}
		l.Started()
	}
	if _, err := l.shareTeam(); err != nil {
		return err
	}
	l.keepPin()
	l.completeHandover(ctx)
	l.takeSeat()
	if err := l.reportAcceptance(); err != nil {
		return err
	}
	if err := l.keepUp(ctx); err != nil {
		return err
	}
	if until := l.refusedUntil(); !until.IsZero() && l.leads() {
		l.do(protocol.Act{LeadDown: &protocol.LeadDown{Why: "it hit its usage limit", RefusedUntil: until}})
	}
	if err := l.journalMarks(); err != nil {
		return err
	}
	return l.exchange(l.wakes)
}

// takeSeat makes the thread that of the current epoch.
func (l *lead) takeSeat() {
	epoch := read(l.host, func(s *plan.State) int {
		if s.Lead != nil && s.Lead.Host == l.name {
			l.speaker = s.Speaker(s.Lead.Seat)
		}
		return s.Epoch()
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	l.term = epoch
	l.interrupted.clear()
}

// shareTime makes the run's deadline the host's.
func (l *lead) shareTime() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if own := l.ledger.State.Deadline; !own.Equal(l.deadline.Time) {
		l.deadline = own
		l.host.changed.send()
	}
}

// leads reports whether the thread's epoch is the current one, and its lead can speak.
func (l *lead) leads() bool {
	work := l.work()
	return work.Lead != nil && work.Lead.Epoch == l.term
}

// wakes spares the lead a turn for what it has dealt with already.
func (l *lead) wakes(message protocol.Message) bool {
	return read(l.host, func(s *plan.State) bool {
		if message.Kind == protocol.MessageReport {
			state := s.StateOf(message.From)
			return state == protocol.TaskDone || state == protocol.TaskBlocked
		}
		return message.From != protocol.System || l.ledger.State.Claim == nil || s.Unfinished() != nil
	})
}

// admit lets a done wait for the merge queue, and for nothing else.
func (l *lead) admit(post protocol.Post) error {
	return cmp.Or(refuseQuestion(post), read(l.host, func(s *plan.State) error {
		for _, lane := range s.Lanes() {
			switch lane.State {
			case protocol.TaskMerging, protocol.TaskMerged, protocol.TaskDropped:
			default:
				if post.Kind == protocol.Done {
					return s.Unfinished()
				}
			}
		}
		return nil
	}))
}

func (l *lead) steer(step rules.Step) rules.Step {
	l.shareTime()
	if waiting, stands := l.standBy(); stands {
		return waiting
	}
	l.must(l.shareVerdict(step))
	if _, speaks := step.(rules.Speak); speaks {
		l.offer() // a fresh reading may call for a handover
	}
	if _, announces := step.(rules.Announce); announces {
		return step
	}
	state, work := l.ledger.State, l.work()
	standing := read(l.host, func(s *plan.State) protocol.StatusChange { return s.Status(time.Now()).StatusChange })
	claimWaits := state.Claim != nil && !state.Owes(l.speaker.Name) && read(l.host, (*plan.State).Unfinished) != nil
	switch {
	case state.Restoring != nil:
		return step
	case !l.leads():
		return stand(standing)
	case work.Handover != nil && state.Handoff == nil:
		return l.handover(*work.Handover)
	case (claimWaits || state.Resting(l.speaker.Name)) && standing.Status != protocol.Waiting:
		return stand(standing)
	case claimWaits:
		return rules.Speak{Participant: l.speaker, Rule: rules.RuleAfterWait}
	}
	return step
}

// silences reports whether a cause to pause is the lead's own, so that another could go on.
func silences(cause protocol.Cause) bool {
	return cause == protocol.CauseSilence || cause == protocol.CauseProvider || cause == protocol.CauseContext
}

// stand is the step that holds the run in the swarm's standing.
func stand(standing protocol.StatusChange) rules.Step {
	switch {
	case standing.Status == protocol.Running:
		return atWork(protocol.Time{})
	case standing.Status.Active():
		return rules.Sleep(standing)
	}
	return rules.Stop(standing)
}

func atWork(until protocol.Time) rules.Sleep {
	return rules.Sleep{Status: protocol.Running, Reason: "The lanes are at work.", Until: until}
}

// settle keeps the run going for as long as anything in it moves.
func (l *lead) settle(step rules.Step) rules.Step {
	if l.stopped != nil {
		return l.end(*l.stopped)
	}
	switch step := step.(type) {
	case rules.Sleep:
		if l.busy() {
			return atWork(step.Until)
		}
	case rules.Stop:
		if silences(step.Cause) && l.leads() && l.ledger.State.Claim == nil {
			l.do(protocol.Act{LeadDown: &protocol.LeadDown{Why: strings.TrimRight(step.Reason, ".")}})
			return atWork(protocol.Time{})
		}
		if l.busy() {
			// The lead's gate stops the run only once the lanes have ended.
			if step.Status == protocol.Gated && l.firstToTell(step.Next) {
				l.alert(protocol.AlertGate, step.Reason, step.Next)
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

// end leaves nothing untold as the run stops, and has nothing told twice.
func (l *lead) end(stop rules.Stop) rules.Stop {
	l.must(l.journalMarks())
	l.ending.Store(true)
	l.removeMerged()
	stop.Told = (stop.Status == protocol.Gated || stop.Status == protocol.AwaitingUser) && !l.firstToTell(stop.Next)
	l.alertEscalations()
	return stop
}

// journalMarks copies the timeline's new marks to the run's journal.
func (l *lead) journalMarks() error {
	for _, mark := range l.marks(l.ledger.State.Copied) {
		entry := protocol.Entry{Copied: l.ledger.State.Copied + 1}
		switch mark.Kind {
		case protocol.MarkCapacity, protocol.MarkHandoff, protocol.MarkEpoch:
			entry.Observation = &mark
		case protocol.MarkEscalation, protocol.MarkAnswer:
			entry.Intervention = &mark
		default:
			entry.Delegation = &mark
		}
		if err := l.ledger.Record(entry); err != nil {
			return err
		}
	}
	return nil
}
