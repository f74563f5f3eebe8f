package rules_test

import (
	"slices"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// lose has a's turn on an account fail, and returns how long that account is left alone.
func (r *run) lose(account string, kind protocol.LostTurnKind, reset time.Time) time.Duration {
	until := r.RetryAt(r.team.Config, account, protocol.LostTurn{Kind: kind}, reset, r.now)
	r.record(protocol.Entry{Launch: &protocol.Launch{Name: "a", Role: protocol.RoleParticipant, Account: account}})
	r.record(protocol.Entry{TurnEnd: &protocol.TurnEnd{Outcome: protocol.OutcomeFailed, LostTurn: &protocol.LostTurn{Kind: kind, Until: until}}})
	return until.Sub(r.now)
}

// stepAlone is the next step of a run whose only account has no reading.
func (r *run) stepAlone() rules.Step {
	return r.WithCapacity(r.Next(r.team, r.policy, r.now), r.team, r.policy, func(string, protocol.Participant) rules.Room {
		return rules.Room{Own: r.WithLostTurns(protocol.Capacity{Account: "own", Level: protocol.LevelUnknown}, r.now)}
	}, r.now)
}

func TestResetWithoutEffectBacksOffUntilTheWaitIsTooLong(t *testing.T) {
	r := newRun(teamOf("a"))
	r.team.Config.MaxLimitWaitHours = 2
	reset := r.now.Add(time.Hour)
	var minutes []float64
	for range 20 {
		r.lose("own", protocol.LostToLimit, reset)
		r.start() // A relaunch forgets nothing.
		sleep, ok := r.stepAlone().(rules.Sleep)
		if !ok || sleep.Status != protocol.RateLimited {
			break
		}
		minutes, r.now = append(minutes, sleep.Until.Sub(r.now).Minutes()), sleep.Until.Time
		if _, ok := r.stepAlone().(rules.Speak); !ok {
			t.Fatalf("no turn follows the sleep: %+v", r.stepAlone())
		}
	}
	if want := []float64{60, 1, 2, 4, 8, 15, 15, 15}; !slices.Equal(minutes, want) {
		t.Errorf("slept %v, want %v", minutes, want)
	}
	if stop, _ := r.stepAlone().(rules.Stop); stop.Cause != protocol.CauseCapacity || stop.Until.Sub(r.now) != 15*time.Minute {
		t.Errorf("got %+v", stop)
	}
}

func TestResetIsAnInstantWhateverTheClocksShow(t *testing.T) {
	r := newRun(teamOf("a"))
	// Midnight passes, and the clocks go forward an hour.
	r.now = time.Date(2026, 3, 7, 23, 30, 0, 0, time.FixedZone("EST", -5*3600))
	if wait := r.lose("own", protocol.LostToLimit, time.Date(2026, 3, 8, 3, 30, 0, 0, time.FixedZone("EDT", -4*3600))); wait != 3*time.Hour {
		t.Errorf("waits %s", wait)
	}
}

func TestOutageIsRetriedThreeTimesBeforeItIsALimit(t *testing.T) {
	r := newRun(teamOf("a"))
	for _, want := range []protocol.Status{protocol.Waiting, protocol.Waiting, protocol.Waiting, protocol.RateLimited} {
		r.lose("own", protocol.LostToOutage, time.Time{})
		if sleep, _ := r.stepAlone().(rules.Sleep); sleep.Status != want {
			t.Errorf("got %+v, want %s", sleep, want)
		}
	}
}

func TestLapseOfABackOffDoesNotOpenTheProvidersOtherSubscriptions(t *testing.T) {
	r := newRun(teamOf("a"))
	r.now = r.now.Add(r.lose("own", protocol.LostToLimit, time.Time{}))
	elsewhere := protocol.Capacity{Account: "elsewhere", Provider: protocol.Codex}
	for level, want := range map[protocol.Level]int{protocol.LevelUnknown: 1, protocol.LevelCritical: 1, protocol.LevelOK: 2} {
		pool := []protocol.Capacity{{Account: "own", Provider: protocol.Claude, Level: level}, {Account: "second", Provider: protocol.Claude}, elsewhere}
		if got := r.AccountsToMoveTo("a", elsewhere, pool); len(got) != want || got[0].Account != "own" {
			t.Errorf("with the refused account %s, work may move to %+v", level, got)
		}
	}
}

func TestWorkDoesNotChangeHandsAtEachRetryWhileEveryProviderIsOut(t *testing.T) {
	r := newRun(teamOf("a"))
	pool := []protocol.Capacity{{Account: "first", Provider: protocol.Claude}, {Account: "second", Provider: protocol.Codex}}
	for range 4 {
		r.lose("first", protocol.LostToOutage, time.Time{})
	}
	for lost := 1; lost <= 8; lost++ {
		r.lose("second", protocol.LostToOutage, time.Time{})
		if moves := len(r.AccountsToMoveTo("a", pool[1], pool)) > 0; moves != (lost == 8) {
			t.Errorf("after %d lost turns, moving back is %v", lost, moves)
		}
	}
}
