package host

import (
	"errors"
	"os"
	"strings"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/engine"
)

// Accounts offers the machine's accounts to the swarm, and leases them.
type Accounts struct {
	*Link
	// WorkerLanes is how many lanes a worker's owner allows.
	WorkerLanes int
	offering    sync.Mutex
	// lead is used only by the scheduler's loop.
	lead engine.Leases
}

// Offer tells the swarm where this machine's accounts stand, if that has changed.
func (a *Accounts) Offer() {
	a.offering.Lock()
	defer a.offering.Unlock()
	offer, err := a.survey()
	if err != nil {
		a.Must(err)
	} else if known := a.Plan().Host(a.Name); known == nil || !sameJSON(known.Offer, offer) {
		a.Act(protocol.Act{From: protocol.System, Offer: &offer})
	}
}

func (a *Accounts) survey() (protocol.Offer, error) {
	team, machine := a.Team(), a.Machine(a.Team())
	pool, poolErr := machine.Pool(team)
	leases, leasesErr := machine.Leases()
	offer := protocol.Offer{Repos: team.Config.Repos, Accounts: make([]protocol.OfferedAccount, len(pool))}
	var checks sync.WaitGroup
	for i, account := range pool {
		slots := max(account.Slots, 1)
		for _, lease := range leases {
			if lease.Account == account.Name && !a.holds(lease) {
				slots--
			}
		}
		checks.Go(func() {
			var all []protocol.Capacity
			for _, model := range a.Plan().ModelsOn(account) {
				all = append(all, a.offerable(machine.Check(a.Ctx, account, capacity.PolicyOf(team.Config, model))))
			}
			offer.Accounts[i] = protocol.OfferedAccount{Capacity: all[0], Slots: max(slots, 0), Models: append([]protocol.Capacity(nil), all[1:]...)}
		})
	}
	checks.Wait()
	if a.Shared && a.IsWorker() {
		offer.Lanes, offer.Repos = a.WorkerLanes, nil
	}
	return offer, errors.Join(poolErr, leasesErr)
}

// offerable leaves out what decides nothing, and what is not the other machines' to know.
func (a *Accounts) offerable(c protocol.Capacity) protocol.Capacity {
	c.Windows, c.ReadAt, c.Refusals = nil, protocol.Time{}, nil
	if a.Shared {
		c.Reason, c.Fix = "", "" // they quote programs, and name profile folders
	}
	return c
}

// CapacityOf is where a participant's account stood for its model when it was last offered.
func (a *Accounts) CapacityOf(p protocol.Participant) protocol.Capacity {
	c := protocol.Capacity{Account: p.AccountName()}
	for _, offered := range a.Plan().Offered(a.Name) {
		if offered.Account == c.Account {
			c = *offered.For(p.Model)
		}
	}
	c.Model = p.Model
	return c
}

// LeasesOf holds no account yet. With shareLeadAccount, a lane whose account has no free slot runs on it with no lease.
func (a *Accounts) LeasesOf(who string) engine.Leases {
	return engine.NewLeases(func(name string) (release func(), ok bool) {
		machine := a.Machine(a.Team())
		account, err := machine.Account(name)
		if err != nil {
			return nil, false
		}
		held, err := machine.Lease(account, a.holder(who))
		if !errors.Is(err, capacity.ErrHeld) {
			a.Must(err)
		} else if a.Team().Config.ShareLeadAccount {
			err = nil
		}
		return func() {
			held.Release()
			a.Changed.Send() // a task may have the account now
		}, err == nil
	})
}

// holder names the run, and who in it has a lease.
func (a *Accounts) holder(who string) string { return a.Run.Title() + " " + who }

// holds reports whether a lease is this swarm's. A worker's one process may serve several.
func (a *Accounts) holds(lease protocol.Lease) bool {
	return lease.PID == os.Getpid() && strings.HasPrefix(lease.Holder, a.holder(""))
}

// LeaseForLead keeps other runs' lanes off the lead's account. If it is held already the
// lead shares it, and does not wait. A swarm that sleeps holds none, or two swarms
// could each sleep on the account that the other needs.
func (a *Accounts) LeaseForLead(name string) {
	if name == "" || a.Plan().Status(time.Now()).Status == protocol.RateLimited {
		a.lead.Keep()
	} else {
		a.lead.Keep(name)
	}
}
