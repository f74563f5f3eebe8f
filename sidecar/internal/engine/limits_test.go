package engine_test

import (
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
)

func hangs(a *actor) { <-a.ctx.Done() }

func (a *actor) streams(usd float64) {
	a.Emit(protocol.Event{Type: protocol.EventUsage, Usage: protocol.Usage{CostUSD: usd}})
}

func (s *scene) pausesFor(cause protocol.Cause, script ...cue) *rules.State {
	s.Helper()
	state := s.play(protocol.Paused, script...)
	if state.Cause != cause {
		s.Fatalf("paused for %s (%s), want %s", state.Cause, state.Reason, cause)
	}
	return state
}

func TestCostEndsATurnAndPausesUntilTheLimitIsRaised(t *testing.T) {
	s := newScene(t, `{"maxCostUsd": 1}`)
	state := s.pausesFor(protocol.CauseCost,
		builder(func(a *actor) {
			a.result.Usage.CostUSD = 0.25
			a.post("handoff", "reviewer")
		}),
		reviewer(func(a *actor) {
			a.has(a.Prompt, "$0.75 left")
			if a.MaxCostUSD != 0.75 {
				a.Errorf("the turn may spend %v", a.MaxCostUSD)
			}
			a.streams(0.8)
			hangs(a)
		}))
	s.has(state.Reason, "$1.05 of its $1.00", "raise maxCostUsd")
	if state.Members["reviewer"].Silent != 0 {
		t.Error("a turn ended for cost counted against its participant")
	}

	s.pausesFor(protocol.CauseCost)
	s.files["config.json"] = unexamined(`{"maxCostUsd": 2}`)
	s.must(s.Confirm(s.files))
	s.play(protocol.AwaitingUser, reviewer(asks))
}

func TestAModelWithNoPriceIsTheDearestOnlyWhereALimitRestsOnIt(t *testing.T) {
	for config, free := range map[string]bool{
		`"prices": []`:      true,
		`"maxCostUsd": 100`: false,
		`"maxCostUsd": 100, "prices": [{"model": "local", "input": 0, "output": 0}]`: true,
	} {
		s := newScene(t, `{"maxTurns": 1, `+config+`}`)
		state := s.pausesFor(protocol.CauseTurns, builder(func(a *actor) { a.result.Usage = a.Priced(price.Tokens{Model: "ollama/local", Output: 1000}) }))
		if told := strings.Contains(s.read(s.FeedPath()), "have none for ollama/local"); (state.CostUSD() == 0) != free || told == free {
			t.Errorf("with %s it cost %v, and the user was told: %v", config, state.CostUSD(), told)
		}
	}
}

func TestCostStreamedBeforeACrashStillCounts(t *testing.T) {
	s := newScene(t, `{"maxCostUsd": 1}`)
	s.play(protocol.AwaitingUser, builder(asks))
	l, err := ledger.Open(s.Run)
	s.must(err)
	s.must(l.Record(protocol.Entry{Launch: &protocol.Launch{Name: "builder"}}))
	s.must(l.Record(protocol.Entry{Spending: &protocol.Usage{CostUSD: 1}}))
	s.must(l.Close())
	s.send("Go on.")
	s.pausesFor(protocol.CauseCost)
}

func TestADeadlineCutsAWaitShortAndAStartLiftsIt(t *testing.T) {
	s := newScene(t, `{"waitBaseSec": 900}`)
	until := func(d time.Duration) {
		s.request(protocol.Request{Kind: protocol.RequestDeadline, Until: protocol.At(time.Now().Add(d))})
	}
	until(time.Hour)
	s.pausesFor(protocol.CauseDeadline, builder(func(a *actor) {
		a.has(a.Prompt, "It pauses in 59 minutes")
		a.post("wait", "")
		until(100 * time.Millisecond)
	}))
	s.send("Go on.")
	s.play(protocol.AwaitingUser, builder(asks))
}

func TestAStalledTurnCountsAsSilent(t *testing.T) {
	s := newScene(t, `{"stallTimeoutMin": 0.001}`)
	s.pausesFor(protocol.CauseSilence, builder(hangs), builder(hangs), builder(hangs))
	s.has(s.read(s.FeedPath()), "no output for 0.001 min (stallTimeoutMin)")
}

func TestARunningCommandIsNoStallButTheTurnStillTimesOut(t *testing.T) {
	s := newScene(t, `{"stallTimeoutMin": 0.02, "turnTimeoutMin": 0.04, "maxTurns": 1}`)
	s.pausesFor(protocol.CauseTurns, builder(func(a *actor) {
		a.Pulse(true)
		hangs(a)
	}))
	s.has(s.read(s.FeedPath()), "(turnTimeoutMin)")
}
