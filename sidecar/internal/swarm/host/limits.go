package host

import (
	"sync/atomic"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/rules"
)

// Limits is all by which the user ends a swarm's work: a pause or a stop, --until and maxCostUsd.
type Limits struct {
	engine.Purse
	link *Link

	// halt holds the status that the user's pause or stop asks for.
	halt   atomic.Value
	ending atomic.Bool
}

// SetHalt records the pause or stop that the user has asked for, or that there is none.
func (l *Limits) SetHalt(halt rules.Stop) { l.halt.Store(halt.Status) }

// SetDeadline records the time given to --until, and has the scheduler look at a new one.
func (l *Limits) SetDeadline(deadline protocol.Time) {
	if l.Purse.SetDeadline(deadline) {
		l.link.Changed.Send()
	}
}

// End lets nothing more begin, even once the halt has left the inbox.
func (l *Limits) End() { l.ending.Store(true) }

// Stopped reports whether the user wants turns in progress cut short.
func (l *Limits) Stopped() bool { return l.halt.Load() == protocol.Idle }

// Halted reports whether the user, or a budget of theirs, lets nothing more begin.
func (l *Limits) Halted() bool {
	halt, _ := l.halt.Load().(protocol.Status)
	_, over := l.Budget(l.link.Plan().Team.Config).Over(time.Now())
	return over || l.ending.Load() || halt != ""
}

// Meter is that of the lead's thread, or of a task's.
func (l *Limits) Meter(address string) engine.Meter {
	return engine.Meter{Purse: &l.Purse, Thread: address}
}

// Report tells the log what a thread's finished turns have spent.
func (l *Limits) Report(address string, thread *rules.State) {
	if spent := (protocol.ThreadSpend{Thread: address, Spend: thread.Spend()}); l.link.Plan().Lacks(l.link.Name, spent) {
		l.link.Act(protocol.Act{From: protocol.System, Spent: &spent})
	}
}
