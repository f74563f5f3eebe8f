package rules

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

const (
	// outageRetries is how often an outage is retried before it counts as a limit.
	outageRetries = 3
	// maxOverflows is how many fresh sessions in a row may overflow with no post.
	maxOverflows = 2
)

// LosingStreak is the last of the Count turns in a row that an account has lost in one way.
type LosingStreak struct {
	protocol.LostTurn
	Count int           `json:"count"`
	At    protocol.Time `json:"at,omitzero"`
}

// streakKey is where LosingStreaks has an account's, or with a model, that model's alone.
func streakKey(account, model string) string { return strings.TrimSuffix(account+" "+model, " ") }

// Streak is what stands between an account and work on its model. Once the user has had it tried again, nothing is waited for.
func (s *State) Streak(c protocol.Capacity) LosingStreak {
	streak := s.LosingStreaks[c.Account]
	if own := s.LosingStreaks[streakKey(c.Account, protocol.ModelName(c.Model))]; own.Until.After(streak.Until.Time) && streak.Kind != protocol.LostToLogin {
		streak = own
	}
	if c.RetriedAt.IsZero() || streak.At.After(c.RetriedAt.Time) {
		return streak
	}
	if streak.Kind == protocol.LostToLogin {
		return LosingStreak{}
	}
	streak.Until = protocol.Time{}
	return streak
}

// LastLoss is the latest turn that an account has lost and not made up for; zero if there is none.
func (s *State) LastLoss() (last LosingStreak) {
	for _, streak := range s.LosingStreaks {
		if streak.At.After(last.At.Time) {
			last = streak
		}
	}
	return last
}

// retrying reports whether the account is worth waiting for, rather than leaving.
func (t LosingStreak) retrying() bool {
	return t.Kind == protocol.LostToOutage && t.Count <= outageRetries
}

// JustOutOfRetries reports whether the turn just lost was the last retry of an outage.
func (t LosingStreak) JustOutOfRetries() bool {
	return t.Kind == protocol.LostToOutage && t.Count == outageRetries+1
}

// Refuses reports whether the provider is turning the account's work away.
func (t LosingStreak) Refuses() bool {
	return t.Kind == protocol.LostToLimit || t.Kind == protocol.LostToOutage && !t.retrying()
}

// RetryAt is when an account that has just lost a turn may be tried again: at
// its reset, or else after a delay that doubles. If it was refused again after a reset, the delay applies too.
func (s *State) RetryAt(config protocol.Config, account string, lost protocol.LostTurn, reset, now time.Time) protocol.Time {
	earlier := s.lostBefore(streakKey(account, lost.Model), lost.Kind)
	delay := min(math.Ldexp(config.WaitBaseSec, earlier), config.WaitMaxSec)
	backedOff := now.Add(time.Duration(delay * float64(time.Second)))
	if reset.After(backedOff) || reset.After(now) && earlier == 0 {
		return protocol.At(reset)
	}
	return protocol.At(backedOff)
}

func (s *State) lostBefore(key string, kind protocol.LostTurnKind) int {
	if streak := s.LosingStreaks[key]; streak.Kind == kind {
		return streak.Count
	}
	return 0
}

// applySeatEnd is what the end of a turn shows of its account and its session.
func (s *State) applySeatEnd(turn protocol.Launch, end protocol.TurnEnd, at protocol.Time) {
	switch {
	case end.LostTurn == nil:
	case end.LostTurn.Kind == protocol.LostToOverflow:
		update(&s.Seats, turn.Name, func(seat *Seat) {
			seat.startAfresh()
			if seat.Overflowed = true; end.LostTurn.Fresh {
				seat.Overflows++
			}
		})
		return
	default:
		s.applyLosingStreak(turn, *end.LostTurn, at)
	}
	update(&s.Seats, turn.Name, func(seat *Seat) {
		seat.Used = seat.Used || end.LostTurn == nil || end.Usage.Tokens() > 0
		if end.ContextPercent > 0 {
			seat.Context = end.ContextPercent
		}
	})
	if end.Outcome == protocol.OutcomePosted || end.Outcome == protocol.OutcomeSilent || end.Outcome == protocol.OutcomeHandedOff {
		s.applyServed(turn.Account, turn.Model)
	}
}

func (s *State) applyLosingStreak(turn protocol.Launch, lostTurn protocol.LostTurn, at protocol.Time) {
	key := streakKey(turn.Account, lostTurn.Model)
	streak := LosingStreak{LostTurn: lostTurn, Count: s.lostBefore(key, lostTurn.Kind) + 1, At: at}
	if lostTurn.Model != "" {
		delete(s.LosingStreaks, turn.Account) // The account itself has answered.
	}
	update(&s.LosingStreaks, key, func(kept *LosingStreak) { *kept = streak })
	if streak.Refuses() {
		update(&s.Seats, turn.Name, func(seat *Seat) { seat.refuse(turn.Account) })
	}
	if s.StuckSince.IsZero() {
		s.StuckSince = at
	}
}

// applyServed forgets the lost turns of an account that has seen a turn through.
func (s *State) applyServed(account, model string) {
	s.StuckSince = protocol.Time{}
	delete(s.LosingStreaks, account)
	delete(s.LosingStreaks, streakKey(account, protocol.ModelName(model)))
	for key, streak := range s.LosingStreaks {
		if key == streakKey(account, streak.Model) {
			return // It may still refuse another's work.
		}
	}
	for name := range s.Seats {
		update(&s.Seats, name, func(seat *Seat) {
			if seat.RefusedOn = slices.DeleteFunc(seat.RefusedOn, func(a string) bool { return a == account }); len(seat.RefusedOn) == 0 {
				seat.RefusedOn = nil
			}
		})
	}
}

// forgetLostTurns has every account tried again, as the user may have logged in or mended the network. A usage limit stays.
func (s *State) forgetLostTurns() {
	s.StuckSince = protocol.Time{}
	maps.DeleteFunc(s.LosingStreaks, func(_ string, streak LosingStreak) bool { return streak.Kind != protocol.LostToLimit })
	for name := range s.Seats {
		update(&s.Seats, name, func(seat *Seat) { seat.Overflows = 0 })
	}
}

// WithLostTurns bars an account on which this run has lost a turn to a limit or a login, whatever its reading says.
func (s *State) WithLostTurns(c protocol.Capacity, now time.Time) protocol.Capacity {
	switch streak := s.Streak(c); {
	case streak.Kind == protocol.LostToLogin:
		c.Bar, c.Reason, c.Fix, c.ResetsAt = protocol.BarLogin, streak.Message, streak.Fix, protocol.Time{}
	case streak.Refuses() && streak.Until.After(now) && c.Bar != protocol.BarLogin:
		if c.Bar == "" || streak.Until.After(c.ResetsAt.Time) {
			c.ResetsAt = streak.Until
		}
		c.Bar, c.Reason, c.Level = protocol.BarRefused, streak.Message, protocol.LevelCritical
	}
	return c
}

// outageWait is the sleep before an outage is retried, or nil.
func (s *State) outageWait(account string, now time.Time) Step {
	streak := s.LosingStreaks[account]
	if !streak.retrying() || !streak.Until.After(now) {
		return nil
	}
	return Sleep{
		Status: protocol.Waiting, Until: streak.Until,
		Reason: fmt.Sprintf("@%s lost a turn (%s); retry %d of %d is next.", account, words.Line(streak.Message), streak.Count, outageRetries),
	}
}

// LostTurnNotice tells the user of an account that name could not use, and that waiting may not bring back.
func (s *State) LostTurnNotice(name, account string) protocol.Post {
	streak := s.LosingStreaks[account]
	fate := "is set aside until the run is next started"
	if streak.Kind != protocol.LostToLogin {
		fate = fmt.Sprintf("has lost %d turns in a row, and will be tried again later", streak.Count)
	}
	text := fmt.Sprintf("@%s %s: %s", account, fate, withFix(streak.Message, streak.Fix))
	post := systemPost(fmt.Sprintf("Notice %s: %s", protocol.NoticeID(s.Seq+1), text))
	post.Notice = &protocol.Notice{From: name, Text: text}
	return post
}

func withFix(message, fix string) string {
	if message = words.Cut(message, quoteChars); fix == "" {
		return message
	}
	return message + " (run `" + fix + "`)"
}
