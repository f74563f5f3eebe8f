package claude_test

import (
	"slices"
	"testing"

	"autodev/sidecar/e2e/mockmodel"
)

func TestATurnStopsAtItsCostLimitWhateverItsSessionHasSpent(t *testing.T) {
	r := newRig(t)
	usage := mockmodel.Usage{Output: 10_000}
	first := r.run(r.turn(), mockmodel.Reply{Calls: []mockmodel.Call{post("First.")}, Usage: usage})

	turn := r.turn()
	turn.Session, turn.MaxCostUSD = first.Session, 2.5*first.Usage.CostUSD
	var busy []bool
	turn.Heard = func(now bool) { busy = append(busy, now) }
	spend := mockmodel.Reply{Calls: []mockmodel.Call{mockmodel.Shell("true")}, Usage: usage}
	second := r.run(turn, slices.Repeat([]mockmodel.Reply{spend}, 6)...)

	if requests := second.Usage.CostUSD / first.Usage.CostUSD; requests < 2.9 || requests > 3.1 {
		t.Errorf("the turn paid for %.2f requests, want 3", requests)
	}
	if busy = slices.Compact(busy); len(busy) < 4 || busy[0] {
		t.Errorf("the agent was busy %v, want it so only during each command", busy)
	}
}
