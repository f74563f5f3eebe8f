package rules

import (
	"time"

	"autodev/shared/protocol"
)

// CostUSD is what the run is known to have spent, the open turn included.
// Every use of maxCostUsd goes through it.
func (s *State) CostUSD() float64 { return s.OwnCostUSD() + s.OthersUSD }

// OwnCostUSD leaves out the runs that this one shares its limit with.
func (s *State) OwnCostUSD() (total float64) {
	for _, spend := range s.Spent {
		total += spend.CostUSD
	}
	if s.Turn != nil {
		total += s.Turn.Spending.CostUSD
	}
	return total
}

// CostLeft is what remains of maxCostUsd, if there is such a limit.
func (s *State) CostLeft(config protocol.Config) (usd float64, limited bool) {
	// Sums of cents are not exact, and a rounding error must not pay for a launch.
	const roundingError = 1e-6
	if usd = config.MaxCostUSD - s.CostUSD(); usd < roundingError {
		usd = 0
	}
	return usd, config.MaxCostUSD > 0
}

// WithinBudget is step, unless the money or the time has run out. What launches
// no agent still goes ahead, so an accepted run completes.
func (s *State) WithinBudget(step Step, config protocol.Config, now time.Time) Step {
	switch step.(type) {
	case Stop, Announce, RunChecks, RunProofs:
		return step
	}
	if left, limited := s.CostLeft(config); limited && left == 0 {
		return pause(protocol.CauseCost, "The run has spent an estimated $%.2f of its $%.2f; to go on, raise maxCostUsd in .autodev/config.json.", s.CostUSD(), config.MaxCostUSD)
	}
	if s.Deadline.IsZero() {
		return step
	}
	if !now.Before(s.Deadline.Time) {
		return pause(protocol.CauseDeadline, "The time given to --until has passed; starting the run lifts that limit.")
	}
	if sleep, ok := step.(Sleep); ok && (sleep.Until.IsZero() || sleep.Until.After(s.Deadline.Time)) {
		sleep.Until = s.Deadline
		return sleep
	}
	return step
}
