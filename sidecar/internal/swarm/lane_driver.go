package swarm

import (
	"context"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
)

// Prepare brings the lane's thread and the swarm's log up to date with each other.
func (l *lane) Prepare(context.Context) error {
	l.interrupt.Clear()
	l.sentNow.Clear() // The next turn has the message anyway.
	if err := l.reportHandoffs(); err != nil {
		return err
	}
	err := l.syncMail(func(protocol.Message) bool { return true })
	// The next turn begins only once the last is safe from the loss of this machine.
	if turns := l.ledger.State.Spend().Turns; turns != l.savedTurns && l.code.TrySave(l.Ctx) {
		l.savedTurns = turns
	}
	l.swarm.fleet.ShareThread(l.Ctx, l.address, l.Run.Lane(l.address))
	l.swarm.readHalt()
	return err
}

// Job has the executor work in the task's worktree, on the account that the log gives the lane.
func (l *lane) Job() (engine.Job, error) {
	team := l.Team()
	team.Config.Checks = l.Plan().Checks(l.address)
	team.Hooks = map[string]*protocol.Hook{"": team.Hooks[l.task.Repo]}
	if now, assigned := l.assignment(); assigned {
		l.speaker, _ = rules.OnAccount(team, l.executor, protocol.Account{Name: now.Account, Provider: now.Provider})
	}
	if l.speaker.Role == "" {
		l.speaker.Role = project.BuilderRole()
	}
	l.leases.Follow(l.ledger.State.Handoff, l.speaker.AccountName())
	job := l.newJob(team, engine.Workspace{
		Dir: l.worktree.Dir, Env: l.desk.Env, Head: engine.LeaveHead, Checked: true, NewWork: l.worktree.NewWork,
		Origin: l.Origin,
	})
	job.HearsCorrections, job.SentNow = true, l.sentNow
	return job, nil
}

// Choose ends the attempt when the swarm wants it ended, or its account is spent.
func (l *lane) Choose(proposed rules.Step, limit func(rules.Step) rules.Step) rules.Step {
	return l.afterLimits(limit(l.beforeLimits(proposed)))
}

// Role makes a participant the task's executor.
func (l *lane) Role(turn engine.Turn, role engine.Role) engine.Role {
	role.Name, role.Refuse = protocol.RoleLane, refuseQuestion
	role.Brief = l.Briefs.Lane(turn.Team, turn.Self, turn.Memory, l.task)
	role.Prompt += l.Briefs.LaneNews(l.ownPlan())
	role.AddTools(l.tools(turn)...)
	return role
}

// Successor is the first account that the plan allows the lane, and that can be leased.
func (l *lane) Successor(ranked []protocol.Capacity) (protocol.Capacity, bool) {
	l.Accounts.Offer()
	var allowed []protocol.Capacity
	for _, name := range l.Plan().Successors(l.address, time.Now()) {
		if i := slices.IndexFunc(ranked, func(c protocol.Capacity) bool { return c.Account == name }); i >= 0 {
			allowed = append(allowed, ranked[i])
		}
	}
	return l.leases.First(allowed)
}

// ownPlan is the plan that the lane last reported, for a session that did not write it.
func (l *lane) ownPlan() string {
	if l.ledger.State.Seats[l.speaker.Name].Used {
		return ""
	}
	for _, message := range slices.Backward(l.Plan().History(protocol.Lead)) {
		if message.From == l.address && message.Kind == protocol.MessageReport && strings.HasPrefix(strings.ToLower(message.Text), "plan ready") {
			return message.Text
		}
	}
	return ""
}

// reportHandoffs records each account change in the swarm's log, so that the next turn uses the new account.
func (l *lane) reportHandoffs() error {
	posts, err := l.handoffs(l.Run.Lane(l.address))
	for _, post := range posts {
		moved := protocol.LaneHandoff{AccountHandoff: *post.AccountHandoff, Contents: contentsOf(post.AccountHandoff.Packet)}
		l.do(protocol.Act{Key: l.Key(l.address, "handoff", post.Seq), Handoff: &moved})
	}
	return err
}

func (l *lane) mustStop() bool {
	now, assigned := l.assignment()
	return !assigned || now.Stop || l.Limits.Halted()
}

func (l *lane) suspended() rules.Stop {
	return rules.Stop{Status: protocol.Paused, Reason: "The lane goes on when the swarm has it go on."}
}

// beforeLimits leaves the proofs and the audit to the merge, and has a packet written if the plan has moved the task.
func (l *lane) beforeLimits(step rules.Step) rules.Step {
	switch step.(type) {
	case rules.RunProofs, rules.RunAudit:
		return rules.Stop{Status: protocol.Completed, Reason: "The task is done, and its merge will have it reviewed."}
	case rules.Stop, rules.Announce:
		return step
	}
	if l.mustStop() {
		return l.suspended()
	}
	_, speaks := step.(rules.Speak)
	if now, assigned := l.assignment(); speaks && assigned && now.Moved != nil {
		moved := *now.Moved
		moved.Participant = l.speaker.Name
		return rules.HandOff{Participant: l.speaker, Handoff: moved}
	}
	return step
}

// afterLimits gives up an account that is spent, so that the plan can find the task another.
func (l *lane) afterLimits(step rules.Step) rules.Step {
	sleep, _ := step.(rules.Sleep)
	if stop, _ := step.(rules.Stop); sleep.Status != protocol.RateLimited && stop.Cause == "" {
		return step
	}
	l.Accounts.Offer()
	if sleep.Status != "" && (!l.refusedUntil().IsZero() || l.Accounts.CapacityOf(l.speaker).Bar != "") {
		return rules.Stop{Status: protocol.Paused, Cause: protocol.CauseCapacity, Reason: sleep.Reason, Until: sleep.Until}
	}
	return step
}
