package swarm

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// workerPatience is how long a worker gets to join, or to come back, before the user is asked for accounts.
const workerPatience = time.Minute

func (h *host) followFleet(hosts, listings <-chan struct{}) {
	for {
		select {
		case <-h.ctx.Done():
			return
		case <-listings:
			h.must(h.relist(func(*place.Listing) {}))
		case <-hosts:
			h.expectWorkers()
			h.must(h.reap(false))
		}
	}
}

// reap tells the log of the machines whose leases have lapsed.
func (h *host) reap(starting bool) error {
	if err := h.log.CatchUp(h.ctx); err != nil {
		return err
	}
	joined := read(h, hostNames)
	leases, err := h.fleet.Board.List(h.ctx, h.fleet.Hosts())
	if err != nil {
		return err
	}
	lost := slices.DeleteFunc(joined, func(name string) bool {
		return slices.ContainsFunc(leases, func(lease board.Entry) bool { return string(lease.Value) == name })
	})
	if len(lost) == 0 {
		return nil
	}
	// A machine that stops the run says so before it leaves, and nobody is to take over from it.
	if !starting {
		err := h.relist(func(l *place.Listing) {
			if l.Halt.Status != "" && slices.Contains(lost, l.By) {
				l.Halt, l.Stop = protocol.StatusChange{}, l.Halt
			}
		})
		if err != nil || !h.listing().Active() {
			return err
		}
	}
	h.beListed()
	for _, name := range lost {
		if h.act(protocol.Act{From: protocol.System, Lost: name}) {
			h.feed.Emit(protocol.Event{Type: protocol.EventNote, Text: fmt.Sprintf("The machine %s has left the swarm.", name)})
		}
	}
	return nil
}

func hostNames(s *plan.State) (names []string) {
	for _, host := range s.Hosts {
		names = append(names, host.Name)
	}
	return names
}

// beListed offers the machine again if the log lacks it, as when it was given up just as it came back.
func (h *host) beListed() {
	if !slices.Contains(read(h, hostNames), h.name) {
		h.offer()
	}
}

// spreadHalt tells the other machines what the user has asked of this one, and
// returns that, or else what holds for the whole swarm.
func (h *host) spreadHalt(own rules.Stop) rules.Stop {
	if h.fleet == nil {
		return own
	}
	listing := h.listing()
	if listing.Stop.Status != "" {
		return rules.Stopped()
	}
	h.beListed()
	if own.Status != listing.Halt.Status && (own.Status != "" || listing.By == h.name) && listing.Active() {
		h.must(h.relist(func(l *place.Listing) {
			if l.Active() {
				l.Halt, l.By = protocol.StatusChange(own), h.name
			}
		}))
		return own
	}
	return cmp.Or(own, rules.Stop(listing.Halt))
}

func (h *host) expectWorkers() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.fleet.expecting = time.Now().Add(workerPatience)
	time.AfterFunc(workerPatience, h.changed.send)
}

// awaitsWorkers reports whether it is too soon to escalate a shortage, as the pool names an account that no machine offers yet.
func (h *host) awaitsWorkers(act protocol.Act) bool {
	if h.fleet == nil || act.Escalate == nil {
		return false
	}
	absent := read(h, func(s *plan.State) bool {
		pool := slices.Clone(s.Team.Config.Pool)
		for _, host := range s.Hosts {
			for _, offered := range host.Accounts {
				pool = slices.DeleteFunc(pool, func(name string) bool { return name == offered.Account })
			}
		}
		return len(pool) > 0
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	return absent && time.Now().Before(h.fleet.expecting)
}

// lanesElsewhere reports whether a pause has yet to wait for a turn on another machine. A stop waits for none.
func (h *host) lanesElsewhere() bool {
	running := read(h, func(s *plan.State) bool {
		return slices.ContainsFunc(s.Tasks, func(t *plan.Task) bool { return t.Running && t.Lane.Host != h.name })
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	return running && h.halt.Status != protocol.Idle
}
