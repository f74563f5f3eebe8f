package engine_test

import (
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/ledger"
)

var claudeAccount = protocol.Account{Name: "claude", Provider: protocol.Claude}

func TestOneModelsLimitBarsNoOtherOnItsAccount(t *testing.T) {
	s := newScene(t, `{"pool": ["second"], "maxLimitWaitHours": 1}`)
	s.declare("second", protocol.Claude, false)
	s.files["participants/reviewer.md"] = "---\nprovider: claude\nmodel: sonnet\nwrites: false\n---\nYou review."
	s.must(s.Confirm(s.files))
	limited := func(a *actor) {
		a.failure = &agent.Failure{Kind: agent.UsageLimit, Message: "a scripted limit", ResetsAt: time.Now().Add(72 * time.Hour), OfModel: true}
	}
	// The reviewer's turn neither lifts the builder's limit, nor lets its work move to another subscription.
	s.play(protocol.Paused, builder(limited), reviewer(on("claude", posts("handoff", "builder"))))

	machine := capacity.Machine{Home: s.Project.Home()}
	own, other := machine.Cached(claudeAccount, capacity.Policy{}), machine.Cached(claudeAccount, capacity.Policy{Model: "sonnet"})
	if own.Bar != protocol.BarRefused || other.Bar != "" || len(other.Refusals) != 1 {
		t.Errorf("other runs see %+v for that model, and %+v for another", own, other)
	}
}

func TestARunThatSleepsGoesOnWhenTheUserHasItsAccountTriedAgain(t *testing.T) {
	s := newAloneScene(t, "")
	go func() {
		for s.Context().Err() == nil {
			if state, err := ledger.Read(s.Run); err == nil && state.Status == protocol.RateLimited {
				if err := (capacity.Machine{Home: s.Project.Home()}).Retry(claudeAccount); err != nil {
					t.Error(err)
				}
				return
			}
			time.Sleep(10 * time.Millisecond)
		}
	}()
	s.play(protocol.AwaitingUser, builder(func(a *actor) {
		a.Measured(used(100))
		fails(agent.UsageLimit, 5*time.Hour)(a)
	}), builder(asks))
}
