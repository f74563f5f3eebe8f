package rules

import (
	"maps"
	"slices"
	"time"

	"autodev/shared/protocol"
)

// Spend is the total of the thread's finished turns.
func (s *State) Spend() (total protocol.Spend) {
	for _, name := range slices.Sorted(maps.Keys(s.Spent)) { // in one order, so that the sum is always the same
		total = total.Plus(s.Spent[name])
	}
	return total
}

// CostUSD is what the thread is known to have spent, the open turn included.
func (s *State) CostUSD() float64 {
	if s.Turn == nil {
		return s.Spend().CostUSD
	}
	return s.Spend().CostUSD + s.Turn.Spending.CostUSD
}

// Budget is where a run stands against maxCostUsd and --until. Either is zero if it is not set.
type Budget struct {
	SpentUSD, MaxUSD float64
	Deadline         protocol.Time
}

// LeftUSD is zero once the money has run out, and if there is no limit.
func (b Budget) LeftUSD() float64 {
	// Sums of cents are not exact, and a rounding error must not pay for a launch.
	const roundingError = 1e-6
	if left := b.MaxUSD - b.SpentUSD; left >= roundingError {
		return left
	}
	return 0
}

// Spent reports whether the money has run out.
func (b Budget) Spent() bool { return b.MaxUSD > 0 && b.LeftUSD() == 0 }

// Over is the pause of a run whose money or time has run out.
func (b Budget) Over(now time.Time) (_ Stop, over bool) {
	switch {
	case b.Spent():
		return pause(protocol.CauseCost, "The run has spent an estimated $%.2f of its $%.2f; to go on, raise maxCostUsd in .autodev/config.json.", b.SpentUSD, b.MaxUSD), true
	case !b.Deadline.IsZero() && !now.Before(b.Deadline.Time):
		return pause(protocol.CauseDeadline, "The time given to --until has passed; starting the run lifts that limit."), true
	}
	return Stop{}, false
}

// Limit is step, unless the budget is over. What launches no agent still goes ahead, so an accepted run completes.
func (b Budget) Limit(step Step, now time.Time) Step {
	switch step.(type) {
	case Stop, Announce, RunChecks, RunProofs:
		return step
	}
	if stop, over := b.Over(now); over {
		return stop
	}
	if sleep, ok := step.(Sleep); ok {
		sleep.Until.Time = protocol.Earliest(sleep.Until.Time, b.Deadline.Time)
		return sleep
	}
	return step
}
