package swarm

import (
	"cmp"
	"context"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// lead drives the run's own engine, which speaks for whoever leads and holds the status of the whole swarm.
type lead struct {
	*member
	// everyone is the team of the last Job, from which the auditor is chosen.
	everyone protocol.Team
	// sharedUpTo is the post of the last correction that is known to be in the log.
	sharedUpTo int64
}

// Job has whoever leads work in the run's checkout, which must stay on the branch where lanes land.
func (l *lead) Job() (engine.Job, error) {
	team := l.Team()
	if l.Log == nil { // The engine is starting, and no Prepare has shared the team.
		confirmed, err := l.Run.ConfirmedTeam()
		if err != nil {
			return engine.Job{}, err
		}
		team = l.SeatHere(confirmed)
	}
	dir, err := l.Run.Checkout()
	workspace := engine.Workspace{Dir: dir, Head: engine.StayOnBranch, ForChecks: l.Workspaces.ForChecks, Inherited: l.swarm.fleet.Inherited}
	if l.IsWorker() {
		workspace.Head = engine.LeaveHead
	}
	job := l.newJob(team, workspace)
	l.everyone, job.Examiner = job.Team, rules.Examiner(job.Team)
	job.MessageRead = l.shareCorrections // Lanes must not go on with what the user has just taken back.
	job.ExaminesAsleep = l.ledger.State.Resting(l.speaker.Name) && l.leads() && !l.Limits.Halted()
	return job, err
}

// Choose keeps the run in the status of the whole swarm while the lead has nothing to do.
func (l *lead) Choose(proposed rules.Step, limit func(rules.Step) rules.Step) rules.Step {
	if stop := l.swarm.fleet.Stopped; stop != nil {
		return l.end(*stop)
	}
	l.Must(l.shareCorrections())
	l.shareCriteria()
	l.Limits.SetDeadline(l.ledger.State.Deadline)
	if _, audits := proposed.(rules.RunAudit); audits {
		proposed = rules.RunAudit{Auditor: rules.Auditor(l.everyone, l.ledger.State.Claim.From)}
	}
	return l.afterLimits(limit(l.beforeLimits(proposed)))
}

// Role makes a participant the lead, and shows the audit what has landed in other repositories.
func (l *lead) Role(turn engine.Turn, role engine.Role) engine.Role {
	role.ReadDirs = append(l.lanesLogs(), l.otherRepos()...)
	if role.Name == protocol.RoleAudit {
		role.Prompt += l.Briefs.AuditNews(l.landedElsewhere())
		return role
	}
	role.Name, role.Refuse = protocol.RoleLead, l.admit
	role.Brief = l.Briefs.Lead(turn.Team, turn.Self, turn.Memory, l.term)
	role.Prompt += "\n" + l.Briefs.LeadNews(l.Plan().Record(time.Now()))
	role.AddTools(l.tools(turn)...)
	return role
}

// Prepare brings the lead's thread and the swarm's log up to date with each other.
func (l *lead) Prepare(ctx context.Context) error {
	// The run has its id, and lanes their baseline, only once its engine has started.
	if l.Log == nil {
		l.Limits.SetDeadline(l.ledger.State.Deadline)
		if err := l.swarm.begin(ctx, l.ledger.State); err != nil {
			return err
		}
		l.Started()
	}
	if err := l.ShareTeam(); err != nil {
		return err
	}
	// What the user has just said must count before the lead's done is judged.
	if err := l.shareCorrections(); err != nil {
		return err
	}
	l.followFreeze()
	l.completeHandover(ctx)
	l.followEpoch()
	if err := l.reportAcceptance(); err != nil {
		return err
	}
	if err := l.swarm.fleet.Sync(ctx, l.speaker.Name, l.term); err != nil {
		return err
	}
	if until := l.refusedUntil(); !until.IsZero() && l.leads() {
		l.do(protocol.Act{LeadDown: &protocol.LeadDown{Why: "it hit its usage limit", RefusedUntil: until}})
	}
	if err := l.journalMarks(); err != nil {
		return err
	}
	return l.syncMail(l.wakes)
}

// followEpoch has the thread speak as the current epoch's lead.
func (l *lead) followEpoch() {
	p := l.Plan()
	if p.EpochOn(l.Name) != 0 {
		l.speaker = p.Speaker(p.Lead.Seat)
	}
	l.swarm.roster.beginTerm(l.member, p.Epoch())
}

// leads reports whether the thread's epoch is the current one, and its lead can speak.
func (l *lead) leads() bool {
	work := l.Work()
	return work.Lead != nil && work.Lead.Epoch == l.term
}

// wakes reports whether a message needs a turn, which it does not if the lead has dealt with it already.
func (l *lead) wakes(message protocol.Message) bool {
	if message.Kind == protocol.MessageReport {
		state := l.Plan().StateOf(message.From)
		return state == protocol.TaskDone || state == protocol.TaskBlocked
	}
	return message.From != protocol.System || l.ledger.State.Claim == nil || l.Plan().Unfinished() != nil
}

// admit refuses a done while any task is unfinished, unless it is in the merge queue.
func (l *lead) admit(post protocol.Post) error {
	p := l.Plan()
	unqueued := func(t *plan.Task) bool { return t.Live() && p.StateOf(t.ID) != protocol.TaskMerging }
	if post.Kind == protocol.Done && slices.ContainsFunc(p.Tasks, unqueued) {
		return cmp.Or(refuseQuestion(post), p.Unfinished())
	}
	return refuseQuestion(post)
}

// journalMarks copies the timeline's new marks to the run's journal.
func (l *lead) journalMarks() error {
	for _, mark := range l.Plan().MarksFrom(l.ledger.State.Copied) {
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
