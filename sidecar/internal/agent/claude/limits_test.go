package claude_test

import (
	"math"
	"slices"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
	"autodev/sidecar/internal/agent"
)

func TestATurnStopsAtItsCostLimitWhateverItsSessionHasSpent(t *testing.T) {
	r := newRig(t)
	usage := mockmodel.Usage{Output: 10_000}
	first := r.run(r.turn(), mockmodel.Reply{Calls: []mockmodel.Call{post("First.")}, Usage: usage})

	turn := r.turn()
	turn.Session, turn.MaxCostUSD = first.Session, 2.5*first.Usage.CostUSD
	var busy []bool
	var streamed []float64
	turn.SessionOpened = func(session agent.Session) { streamed = append(streamed, session.Spent.CostUSD/first.Usage.CostUSD) }
	turn.Heard = func(now bool) { busy = append(busy, now) }
	spend := mockmodel.Reply{Calls: []mockmodel.Call{mockmodel.Shell("true")}, Usage: usage}
	second := r.run(turn, slices.Repeat([]mockmodel.Reply{spend}, 6)...)

	if requests := second.Usage.CostUSD / first.Usage.CostUSD; requests < 2.9 || requests > 3.1 {
		t.Errorf("the turn paid for %.2f requests, want 3", requests)
	}
	// If the turn had been killed, these would have been its cost.
	if !slices.ContainsFunc(streamed, func(requests float64) bool { return math.Abs(requests-2) < 0.05 }) || streamed[0] != 1 {
		t.Errorf("the session had paid for %v requests as it went", streamed)
	}
	if busy = slices.Compact(busy); len(busy) < 4 || busy[0] {
		t.Errorf("the agent was busy %v, want it so only during each command", busy)
	}
}
