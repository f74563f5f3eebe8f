package rules

import (
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
)

// lookAgain is how long an account that is spent, with no known reset, is left alone.
const lookAgain = 15 * time.Minute

// Room is where a participant, or the audit, could work now.
type Room struct {
	Own protocol.Capacity
	// Others are the accounts that its work may move to, and Successor is the
	// one that is leased for it, if any. Neither is sought while Own will do.
	Others    []protocol.Capacity
	Successor *protocol.Capacity
	// Moved is the participant as it would run on Successor.
	Moved protocol.Participant
}

func (r Room) workable() bool { return r.Own.Bar == "" || r.Successor != nil }

// Look finds the Room of a seat: a participant or the audit, run with p's provider settings.
type Look func(seat string, p protocol.Participant) Room

// Short reports whether an account is so short of capacity that work should leave it.
func Short(c protocol.Capacity) bool { return c.Bar != "" || c.Level == protocol.LevelCritical }

// WithCapacity is step, if it needs no account or has one. Otherwise it is a
// handoff, another's turn, or the wait for a reset. The team is as Seated gives it.
func (s *State) WithCapacity(step Step, team protocol.Team, policy Policy, look Look, now time.Time) Step {
	if s.Handoff != nil && s.Restoring == nil {
		return Accept{*s.Handoff}
	}
	switch step := step.(type) {
	case Speak:
		room := look(step.Participant.Name, step.Participant)
		if room.workable() {
			return s.takeTurn(step, team.Config, room, now)
		}
		return s.standIn(step.Participant.Name, room, team, policy, look, now)
	case RunAudit:
		room := look(protocol.Audit, step.Auditor)
		if !room.workable() {
			return s.awaitCapacity(team.Config, "the audit", []Room{room}, now)
		}
		if room.Successor != nil {
			step.Auditor = room.Moved // An audit is always fresh, so it has nothing to hand on.
		}
		if delay := s.beforeLaunch(protocol.Audit, step.Auditor.AccountName(), now); delay != nil {
			return delay
		}
		return step
	}
	return step
}

func (s *State) takeTurn(speak Speak, config protocol.Config, room Room, now time.Time) Step {
	name := speak.Participant.Name
	handoff, due := s.HandoffDue(name, config, room, s.Seats[name].Context)
	if due && (room.Own.Bar != "" || !s.Seats[name].Used) {
		return HandOff{Participant: speak.Participant, Handoff: handoff}
	}
	if delay := s.beforeLaunch(name, room.Own.Account, now); delay != nil {
		return delay
	}
	if due {
		return HandOff{Participant: speak.Participant, Handoff: handoff, Ask: true}
	}
	return speak
}

// beforeLaunch is the pause or sleep that a seat's last failures call for, or nil.
func (s *State) beforeLaunch(seat, account string, now time.Time) Step {
	if s.Seats[seat].Overflows >= maxOverflows {
		return pause(protocol.CauseContext, "%s ran out of context in %d fresh sessions in a row, with no post; shorten the goal or the memory, or give it a larger model.", seat, maxOverflows)
	}
	return s.outageWait(account, now)
}

// standIn gives the turn of a participant with no capacity to a teammate. One who has
// spoken since the last work or message is passed over, as it would only use up maxTalkTurns.
func (s *State) standIn(absent string, room Room, team protocol.Team, policy Policy, look Look, now time.Time) Step {
	blocked, rooms := []Room{room}, map[string]Room{}
	able := team
	able.Participants = nil
	for _, p := range team.Participants {
		spoke := s.Members[p.Name].Spoke
		if p.Name == absent || spoke > s.News || s.LastChance(team.Config) && !p.Writes {
			continue
		}
		if rooms[p.Name] = look(p.Name, p); rooms[p.Name].workable() {
			able.Participants = append(able.Participants, p)
		} else {
			blocked = append(blocked, rooms[p.Name])
		}
	}
	if len(able.Participants) > 0 {
		if speak, ok := s.Next(able, policy, now).(Speak); ok {
			if _, owed := s.summoned(able); !owed {
				speak.Rule = RuleStandIn
			}
			return s.takeTurn(speak, team.Config, rooms[speak.Participant.Name], now)
		}
	}
	return s.awaitCapacity(team.Config, absent, blocked, now)
}

// awaitCapacity sleeps until the earliest reset, if that is soon enough. The first room is that of who, whose turn it is.
func (s *State) awaitCapacity(config protocol.Config, who string, rooms []Room, now time.Time) Step {
	var until time.Time
	for _, room := range rooms {
		for _, c := range append([]protocol.Capacity{room.Own}, room.Others...) {
			until = protocol.Earliest(until, hasRoomAt(c, now))
		}
	}
	own := rooms[0].Own
	why := fmt.Sprintf("No account has capacity for %s; @%s: %s", who, own.Account, strings.TrimRight(withFix(own.Reason, own.Fix), "."))
	if until.IsZero() {
		return pause(protocol.CauseProvider, "%s could not take its turn on @%s: %s", who, own.Account, withFix(own.Reason, own.Fix))
	}
	since := now
	if !s.StuckSince.IsZero() {
		since = s.StuckSince.Time
	}
	if until.Sub(since).Hours() > config.MaxLimitWaitHours {
		stop := pause(protocol.CauseCapacity, "%s. The earliest reset, %s, would take the wait past %g h (maxLimitWaitHours).",
			why, until.UTC().Format("2 Jan 15:04 MST"), config.MaxLimitWaitHours)
		stop.Until = protocol.At(until)
		return stop
	}
	return Sleep{Status: protocol.RateLimited, Reason: why + ".", Until: protocol.At(until)}
}

// hasRoomAt is when a spent account may have room; zero if no wait will help.
func hasRoomAt(c protocol.Capacity, now time.Time) time.Time {
	switch {
	case c.Bar == "" || c.Bar == protocol.BarLogin:
		return time.Time{}
	case c.ResetsAt.IsZero():
		return now.Truncate(lookAgain).Add(lookAgain)
	}
	return c.ResetsAt.Time
}
