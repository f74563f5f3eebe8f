package swarm

import (
	"context"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/gate"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

func (l *lane) options() engine.Options {
	options := l.engineOptions()
	options.Run = l.Run.Lane(l.address)
	accounts := &options.Accounts
	accounts.Start = protocol.Participant.AccountName
	accounts.Pick, accounts.Lease, accounts.Amend = l.pick, l.hold, l.amend
	outside := &options.Outside
	outside.Role, outside.Env, outside.Checkout, outside.KeepsHead = protocol.RoleLane, l.variables(l.task, l.port), l.worktree.Dir, true
	outside.Team, outside.Tools, outside.Policy = l.laneTeam, l.tools, l.lanePolicy
	outside.Between, outside.Steer, outside.Settle = l.between, l.steer, l.settle
	outside.Brief = func(team protocol.Team, self protocol.Participant, memory string) string {
		return l.briefs.Lane(team, self, memory, l.task)
	}
	outside.News = func(unread []protocol.Post) string { return l.briefs.LaneNews(unread, read(l.host, l.ownPlan)) }
	return options
}

// laneTeam has the executor on the account that the log gives the lane.
func (l *lane) laneTeam() (protocol.Team, error) {
	team := l.team()
	team.Config.Checks = read(l.host, func(s *plan.State) []protocol.Check { return s.Checks(l.address) })
	team.Hooks = map[string]*protocol.Hook{"": team.Hooks[l.task.Repo]}
	if now, assigned := l.assignment(); assigned {
		l.speaker, _ = rules.OnAccount(team, l.executor, protocol.Account{Name: now.Account, Provider: now.Provider})
	}
	if l.speaker.Role == "" {
		l.speaker.Role = project.BuilderRole()
	}
	return teamWith(team, l.speaker), nil
}

// lanePolicy leaves publishing to the lead: no setting approves it for a lane, though the user may.
func (l *lane) lanePolicy(settings rules.Policy, action, text string) (approved bool, by string, decided bool) {
	return l.policy(func(action, text string) (bool, string, bool) {
		if approved, by, decided := settings(action, text); !approved || !gate.Publishes(action) {
			return approved, by, decided
		}
		return false, "", false
	}, action, text)
}

// ownPlan is the plan that the lane last reported, for a session that did not write it.
func (l *lane) ownPlan(s *plan.State) string {
	if l.ledger.State.Seats[l.speaker.Name].Used {
		return ""
	}
	for _, message := range slices.Backward(s.History(protocol.Lead)) {
		if message.From == l.address && message.Kind == protocol.MessageReport && strings.HasPrefix(strings.ToLower(message.Text), "plan ready") {
			return message.Text
		}
	}
	return ""
}

func (l *lane) between(context.Context) error {
	l.interrupted.clear()
	l.keepTime()
	var err error
	if l.ledger.State.Checks == nil { // The run's own opening checks have seen these files.
		err = l.ledger.Record(protocol.Entry{Checks: &protocol.ChecksRun{Results: []protocol.CheckResult{}}})
	}
	if err == nil {
		err = l.reportHandoffs()
	}
	if err != nil {
		return err
	}
	err = l.exchange(func(protocol.Message) bool { return true })
	l.keepUp(l.ctx)
	l.readHalt()
	return err
}

// reportHandoffs moves the lane in the log, which is what seats its successor.
func (l *lane) reportHandoffs() error {
	posts, err := ledger.PostsAt(l.Run.Lane(l.address), l.ledger.State.Seats[l.speaker.Name].Packets...)
	for _, post := range posts {
		moved := protocol.LaneHandoff{AccountHandoff: *post.AccountHandoff, Contents: contentsOf(post.AccountHandoff.Packet)}
		l.do(protocol.Act{Key: l.key("handoff", post.Seq), Handoff: &moved})
	}
	return err
}

// pick leaves a handoff the accounts that the plan would allow.
func (l *lane) pick(_ string, ranked []protocol.Capacity) (allowed []protocol.Capacity) {
	l.offer()
	for _, name := range read(l.host, func(s *plan.State) []string { return s.Successors(l.address, time.Now()) }) {
		if i := slices.IndexFunc(ranked, func(c protocol.Capacity) bool { return c.Account == name }); i >= 0 {
			allowed = append(allowed, ranked[i])
		}
	}
	return allowed
}

// hold leases an account for the engine. The lane's own stays held until its exit.
func (l *lane) hold(account protocol.Account) (func(), error) {
	name := account.Name
	if _, held := l.leases[name]; !held {
		release, err := l.lease(name, l.address)
		if err != nil {
			return nil, err
		}
		l.leases[name] = release
	}
	return func() {
		if release := l.leases[name]; release != nil && name != l.speaker.AccountName() {
			release()
			delete(l.leases, name)
			l.host.changed.send()
		}
	}, nil
}

func (l *lane) mustStop() bool {
	now, assigned := l.assignment()
	return !assigned || now.Stop || l.halted()
}

func (l *lane) laidOff() rules.Stop {
	return rules.Stop{Status: protocol.Paused, Reason: "The lane goes on when the swarm has it go on."}
}

func (l *lane) steer(step rules.Step) rules.Step {
	switch step.(type) {
	case rules.RunAudit:
		return rules.Stop{Status: protocol.Completed, Reason: "The task is done, and its merge will have it reviewed."}
	case rules.Stop, rules.Announce:
		return step
	}
	if l.mustStop() {
		return l.laidOff()
	}
	if _, speaks := step.(rules.Speak); speaks {
		if now, _ := l.assignment(); now.Moved != nil {
			moved := *now.Moved
			moved.Participant = l.speaker.Name
			return rules.HandOff{Participant: l.speaker, Handoff: moved}
		}
	}
	return step
}

// settle gives up an account that is spent, so that the plan can find the task another.
func (l *lane) settle(step rules.Step) rules.Step {
	sleep, _ := step.(rules.Sleep)
	if stop, _ := step.(rules.Stop); sleep.Status != protocol.RateLimited && stop.Cause == "" {
		return step
	}
	l.offer()
	if sleep.Status != "" && (!l.refusedUntil().IsZero() || l.barred(l.speaker.AccountName())) {
		return rules.Stop{Status: protocol.Paused, Cause: protocol.CauseCapacity, Reason: sleep.Reason, Until: sleep.Until}
	}
	return step
}
