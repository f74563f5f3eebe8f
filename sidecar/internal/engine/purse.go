package engine

import (
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// Purse is the money and the time that a run's threads share: its own, its examiner's and its lanes'.
// It is safe for concurrent use.
type Purse struct {
	// Logged, if set, gives a new map of what a swarm's log says that each thread has spent.
	Logged func() map[string]float64

	mu       sync.Mutex
	deadline protocol.Time
	// counted holds each thread's own figure, which has its turn in flight.
	counted map[string]float64
}

// SetDeadline records the time given to --until.
func (p *Purse) SetDeadline(deadline protocol.Time) (changed bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	changed, p.deadline = !deadline.Equal(p.deadline.Time), deadline
	return changed
}

// Budget is where the whole run stands.
func (p *Purse) Budget(config protocol.Config) rules.Budget {
	p.mu.Lock()
	defer p.mu.Unlock()
	spent := map[string]float64{}
	if p.Logged != nil {
		spent = p.Logged()
	}
	for thread, usd := range p.counted {
		spent[thread] = max(spent[thread], usd)
	}
	budget := rules.Budget{MaxUSD: config.MaxCostUSD, Deadline: p.deadline}
	for _, usd := range spent {
		budget.SpentUSD += usd
	}
	return budget
}

// Meter is one thread's use of a purse.
type Meter struct {
	*Purse
	Thread string
	// paidUSD is the part of the thread's total that another thread counts.
	paidUSD float64
}

// count records all that the thread has spent.
func (m Meter) count(usd float64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.counted == nil {
		m.counted = map[string]float64{}
	}
	m.counted[m.Thread] = max(usd-m.paidUSD, 0)
}
