package swarm

import (
	"errors"
	"path/filepath"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/engine/handoff"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/host"
)

// member is what the lead and a lane have in common: a thread, with an address in the swarm.
type member struct {
	*host.Host
	swarm   *scheduler
	address string
	ledger  *ledger.Ledger
	// speaker takes the thread's turns.
	speaker protocol.Participant
	// term is the lead's epoch, or the lane's attempt.
	term int
	// wake ends its engine's sleep, and interrupt the step in progress.
	wake, interrupt alarm.Wakeup
	// sentNow ends a lane's turn for the user's message.
	sentNow alarm.Wakeup
}

func (s *scheduler) newMember(address string, term int) *member {
	return &member{Host: s.Host, swarm: s, address: address, term: term, wake: alarm.NewWakeup(), interrupt: alarm.NewWakeup(), sentNow: alarm.NewWakeup()}
}

// signed is an act of this member's, which the plan refuses once its term is over.
func (m *member) signed(act protocol.Act) protocol.Act {
	if act.From = m.address; m.address == protocol.Lead {
		act.Epoch = m.term
	} else {
		act.Attempt = m.term
	}
	return act
}

func (m *member) do(act protocol.Act) (stored bool) { return m.Act(m.signed(act)) }

// newJob has the speaker take every turn. The rest of the team only lends its settings.
func (m *member) newJob(team protocol.Team, workspace engine.Workspace) engine.Job {
	speakers := team
	if m.speaker.Name != "" {
		team = teamWith(team, m.speaker)
		speakers = team
		speakers.Participants = []protocol.Participant{m.speaker}
	}
	job := m.NewJob(team, workspace, m.Limits.Meter(m.address), m.address == protocol.Lead)
	job.Speakers, job.Allowed = speakers, m.Screen().Allowed
	job.Wake, job.Interrupt = m.wake, m.interrupt
	return job
}

// handoffs are those that the speaker has taken over from, since its last post.
func (m *member) handoffs(folder runs.Run) ([]protocol.Post, error) {
	return ledger.PostsAt(folder, m.ledger.State.Seats[m.speaker.Name].Packets...)
}

func refuseQuestion(post protocol.Post) error {
	if post.AsksUser() {
		return errors.New("in a swarm, a question reaches the user only through escalate, with its class; if none fits, it is yours to decide")
	}
	return nil
}

// refusedUntil is zero unless the speaker's provider is turning its work away.
func (m *member) refusedUntil() protocol.Time {
	if streak := m.ledger.State.Streak(m.Accounts.CapacityOf(m.speaker)); streak.Refuses() && streak.Until.After(time.Now()) {
		return streak.Until
	}
	return protocol.Time{}
}

// Describe adds what the swarm knows to a packet.
func (m *member) Describe(packet *handoff.Packet) {
	record := m.Plan().Record(time.Now())
	packet.Plan, packet.Task = filepath.Base(m.Run.Project.Root)+"/"+m.ID, m.address
	packet.Lead, packet.Epoch = &record.Lead, new(int64(record.Epoch))
	for _, ask := range record.Asks {
		if ask.From == m.address || ask.To == m.address {
			packet.OpenAsks = append(packet.OpenAsks, ask)
		}
	}
}

// teamWith is the swarm's team with speaker in it, and every account that the swarm may use in its pool.
func teamWith(team protocol.Team, speaker protocol.Participant) protocol.Team {
	team.Config.Pool = slices.Clone(team.Config.Pool)
	var others []protocol.Participant
	for _, p := range team.Participants {
		if p.Name != speaker.Name {
			others = append(others, p)
		} else if !slices.Contains(team.Config.Pool, p.AccountName()) {
			team.Config.Pool = append(team.Config.Pool, p.AccountName())
		}
	}
	team.Participants = append(others, speaker)
	return team
}
