package swarm

import (
	"slices"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/swarm/plan"
)

// roster is the lead and the lanes that are running on this machine.
type roster struct {
	// mu also guards each member's term. It is never held while the log is used.
	mu        sync.Mutex
	byAddress map[string]*member
}

func newRoster() *roster { return &roster{byAddress: map[string]*member{}} }

// add gives m its address, unless its term or a later one has it. An earlier one is ended, as nothing would reach it again.
func (r *roster) add(m *member) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if old := r.byAddress[m.address]; old != nil && old.term >= m.term {
		return false
	} else if old != nil {
		old.interrupt.Send()
		old.wake.Send()
	}
	r.byAddress[m.address] = m
	return true
}

func (r *roster) remove(m *member) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byAddress[m.address] == m {
		delete(r.byAddress, m.address)
	}
}

// beginTerm also drops an interruption that was meant for the last term.
func (r *roster) beginTerm(m *member, term int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m.term = term
	m.interrupt.Clear()
}

// endStale interrupts each member that is no longer this machine's to run, or with all, every one.
func (r *roster) endStale(work plan.Work, all bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for address, m := range r.byAddress {
		current := slices.ContainsFunc(work.Lanes, func(a plan.Assignment) bool { return a.Task.ID == address && a.Attempt == m.term })
		if address == protocol.Lead {
			current = work.Epoch <= m.term
		}
		if all || !current {
			m.interrupt.Send()
		}
	}
}

func (r *roster) wakeAll() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.byAddress {
		m.wake.Send()
	}
}

// endLanesTurns has each lane begin a new turn, which is told what the user has just sent.
func (r *roster) endLanesTurns() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for address, m := range r.byAddress {
		if address != protocol.Lead {
			m.sentNow.Send()
		}
	}
}

func (r *roster) hasLanes() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.byAddress) > 1 // The lead is always there.
}
