package fleet

import (
	"cmp"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/acts"
	"autodev/sidecar/internal/swarm/plan"
)

// workerPatience is how long a worker gets to join, or to come back, before the user is asked for accounts.
const workerPatience = time.Minute

func (f *shared) follow(hosts, listings <-chan struct{}) {
	for {
		select {
		case <-f.Ctx.Done():
			return
		case <-listings:
			f.Must(f.changeListing(func(*place.Listing) {}))
		case <-hosts:
			f.expectWorkers()
			f.Must(f.reportLost(false))
		}
	}
}

// reportLost tells the log of the machines whose leases have lapsed.
func (f *shared) reportLost(starting bool) error {
	if err := f.Log.CatchUp(f.Ctx); err != nil {
		return err
	}
	joined := acts.Read(f.Log, hostNames)
	leases, err := f.place.Board.List(f.Ctx, f.place.Hosts())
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
		err := f.changeListing(func(l *place.Listing) {
			if l.Halt.Status != "" && slices.Contains(lost, l.By) {
				l.Halt, l.Stop = protocol.StatusChange{}, l.Halt
			}
		})
		if err != nil || !f.listed().Active() {
			return err
		}
	}
	f.offerIfAbsent()
	for _, name := range lost {
		if f.Act(protocol.Act{From: protocol.System, Lost: name}) {
			f.Note("The machine %s has left the swarm.", name)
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

// offerIfAbsent offers the machine again if the log lacks it, as when it was given up just as it came back.
func (f *shared) offerIfAbsent() {
	if !slices.Contains(acts.Read(f.Log, hostNames), f.Name) {
		f.Accounts.Offer()
	}
}

func (f *shared) SpreadHalt(own rules.Stop) rules.Stop {
	listing := f.listed()
	if listing.Stop.Status != "" {
		return rules.Stopped()
	}
	f.offerIfAbsent()
	if own.Status != listing.Halt.Status && (own.Status != "" || listing.By == f.Name) && listing.Active() {
		f.Must(f.changeListing(func(l *place.Listing) {
			if l.Active() {
				l.Halt, l.By = protocol.StatusChange(own), f.Name
			}
		}))
		return own
	}
	return cmp.Or(own, rules.Stop(listing.Halt))
}

func (f *shared) expectWorkers() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.expecting = time.Now().Add(workerPatience)
	time.AfterFunc(workerPatience, f.Changed.Send)
}

func (f *shared) AwaitsWorkers() bool {
	absent := acts.Read(f.Log, func(s *plan.State) bool {
		pool := slices.Clone(s.Team.Config.Pool)
		for _, host := range s.Hosts {
			for _, offered := range host.Accounts {
				pool = slices.DeleteFunc(pool, func(name string) bool { return name == offered.Account })
			}
		}
		return len(pool) > 0
	})
	f.mu.Lock()
	defer f.mu.Unlock()
	return absent && time.Now().Before(f.expecting)
}
