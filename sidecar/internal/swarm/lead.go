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
}

func (l *lead) options() engine.Options {
	options := l.engineOptions()
	// The account changes only with the epoch, so the engine is offered no other.
	options.Accounts.Pick = func(seat string, ranked []protocol.Capacity) []protocol.Capacity {
		if seat == protocol.Audit {
			return ranked
		}
		return nil
	}
	options.Accounts.Lease = func(protocol.Account) (func(), error) { return func() {}, nil }
	options.Accounts.Packing, options.Accounts.Amend, options.Accounts.HandedOff = l.pin.hold, l.amend, l.accepted
	outside := &options.Outside
	outside.Role, outside.ReadDirs = protocol.RoleLead, l.readDirs
	outside.KeepsHead, outside.CheckIn = l.offers != nil, l.placeForChecks
	outside.Team, outside.Tools, outside.Admit = l.leadingTeam, l.tools, l.admit
	outside.Between, outside.Steer, outside.Settle = l.between, l.steer, l.settle
	outside.Brief = func(team protocol.Team, self protocol.Participant, memory string) string {
		return l.briefs.Lead(team, self, memory, l.term)
	}
	outside.News = func(unread []protocol.Post) string {
		return l.briefs.LeadNews(unread, read(l.host, func(s *plan.State) protocol.LeadView { return s.Record(time.Now()) }))
	}
	outside.AuditNews = func() string { return l.briefs.AuditNews(l.landedElsewhere()) }
	return options
}

func (l *lead) leadingTeam() (protocol.Team, error) {
	team, err := l.shareTeam()
	if l.speaker.Name != "" {
		team = teamWith(team, l.speaker)
	}
	return team, err
}

func (l *lead) between(ctx context.Context) error {
	if _, err := l.shareTeam(); err != nil {
		return err
	}
	l.keepPin()
	l.completeHandover(ctx)
	l.takeSeat()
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
