package host

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/rules"
)

// Limits is all by which the user ends a swarm's work: a pause or a stop, --until and maxCostUsd.
type Limits struct {
	link *Link

	// halt holds the status that the user's pause or stop asks for.
	halt   atomic.Value
	ending atomic.Bool

	mu       sync.Mutex
	deadline protocol.Time
	// unreported is what each thread has spent beyond what the log says.
	unreported map[string]float64
}

// SetHalt records the pause or stop that the user has asked for, or that there is none.
func (l *Limits) SetHalt(halt rules.Stop) { l.halt.Store(halt.Status) }

// SetDeadline records the time given to --until.
func (l *Limits) SetDeadline(deadline protocol.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !deadline.Equal(l.deadline.Time) {
		l.deadline = deadline
		l.link.Changed.Send()
	}
}

// End lets nothing more begin, even once the halt has left the inbox.
func (l *Limits) End() { l.ending.Store(true) }

// Stopped reports whether the user wants turns in progress cut short.
func (l *Limits) Stopped() bool { return l.halt.Load() == protocol.Idle }

// Halted reports whether the user, or a budget of theirs, lets nothing more begin.
func (l *Limits) Halted() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	halt, _ := l.halt.Load().(protocol.Status)
	limit := l.link.Plan().Team.Config.MaxCostUSD
	spent := limit > 0 && l.costUSD() >= limit-1e-6
	return spent || l.ending.Load() || halt != "" || !l.deadline.IsZero() && !time.Now().Before(l.deadline.Time)
}

// costUSD is all that the swarm is known to have spent, with this host's turns in flight. The caller holds mu.
func (l *Limits) costUSD() float64 {
	total := l.link.Plan().Spend().CostUSD
	for _, usd := range l.unreported {
		total += usd
	}
	return total
}

// Meter counts what one thread spends against the whole swarm's limit.
type Meter struct {
	limits  *Limits
	address string
	// Reported is what the log has been told. It is written under the limits' mu, for an examiner that works beside the thread.
	Reported protocol.Spend
}

// Meter is that of the lead's thread, or of a task's.
func (l *Limits) Meter(address string) *Meter { return &Meter{limits: l, address: address} }

// Report tells the log what the thread's finished turns have spent.
func (m *Meter) Report(state *rules.State) {
	var total protocol.Spend
	for _, name := range slices.Sorted(maps.Keys(state.Spent)) {
		total = total.Plus(state.Spent[name])
	}
	if total != m.Reported {
		m.limits.link.Act(protocol.Act{From: protocol.System, Spent: &protocol.ThreadSpend{Thread: m.address, Spend: total}})
		m.limits.mu.Lock()
		m.Reported = total
		m.limits.mu.Unlock()
	}
	m.Budget(total.CostUSD)
}

// Budget is for an engine.Job.
func (m *Meter) Budget(ownUSD float64) engine.Budget {
	l := m.limits
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unreported[m.address] = ownUSD - m.Reported.CostUSD
	return engine.Budget{OthersUSD: l.costUSD() - ownUSD, Deadline: l.deadline}
}
