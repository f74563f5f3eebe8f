package capacity

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"autodev/shared/protocol"
)

// Want is what a pick is for.
type Want struct {
	// Unlike is the provider that a successor or a reviewer had better not have.
	Unlike protocol.Provider
	// AcceptCritical also offers the accounts that are critical but not spent, last.
	AcceptCritical bool
}

// Survey checks every account at once.
func (m Machine) Survey(ctx context.Context, pool Pool, policy Policy) []protocol.Capacity {
	capacities := make([]protocol.Capacity, len(pool))
	var checks sync.WaitGroup
	for i, account := range pool {
		checks.Go(func() { capacities[i] = m.Check(ctx, account, policy) })
	}
	checks.Wait()
	return capacities
}

// Rank picks the accounts that could take the work, best first. Ties keep their order.
func Rank(capacities []protocol.Capacity, want Want) []protocol.Capacity {
	ranked := slices.DeleteFunc(slices.Clone(capacities), func(c protocol.Capacity) bool {
		return c.Bar != "" || c.Level == protocol.LevelCritical && !want.AcceptCritical
	})
	slices.SortStableFunc(ranked, Order(want.Unlike))
	return ranked
}

// Order compares accounts as a pick does, the better first.
func Order(unlike protocol.Provider) func(a, b protocol.Capacity) int {
	return func(a, b protocol.Capacity) int {
		return cmp.Or(
			FalseFirst(a.Level == protocol.LevelCritical, b.Level == protocol.LevelCritical),
			FalseFirst(a.Provider == unlike, b.Provider == unlike),
			cmp.Compare(room(b), room(a)),
			FalseFirst(a.Metered, b.Metered),
			FalseFirst(a.ResetsAt.IsZero(), b.ResetsAt.IsZero()),
			a.ResetsAt.Compare(b.ResetsAt.Time),
		)
	}
}

// room puts an unknown account below every measured one.
func room(c protocol.Capacity) float64 {
	if c.Headroom == nil {
		return -1
	}
	return *c.Headroom
}

// FalseFirst compares two bools for a sort, in which false comes before true.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
