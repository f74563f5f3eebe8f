package swarm

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/swarm/plan"
)

// offer tells the swarm where this machine's accounts stand, if that has changed.
func (h *host) offer() {
	h.offering.Lock()
	defer h.offering.Unlock()
	offer, err := h.survey()
	if err != nil {
		h.must(err)
		return
	}
	known := read(h, func(s *plan.State) bool {
		return slices.ContainsFunc(s.Hosts, func(host *plan.Host) bool { return host.Name == h.name && sameJSON(host.Offer, offer) })
	})
	if !known {
		h.act(protocol.Act{From: protocol.System, Offer: &offer})
	}
}

func (h *host) survey() (protocol.Offer, error) {
	team, machine := h.team(), h.Machine(h.team())
	pool, poolErr := machine.Pool(team)
	leases, leasesErr := machine.Leases()
	offer := protocol.Offer{Repos: team.Config.Repos, Accounts: make([]protocol.OfferedAccount, len(pool))}
	var checks sync.WaitGroup
	for i, account := range pool {
		slots := max(account.Slots, 1)
		for _, lease := range leases {
			if lease.Account == account.Name && !h.holds(lease) {
				slots--
			}
		}
		model := read(h, func(s *plan.State) string { return s.Executor(account.Provider, account.Name).Model })
		checks.Go(func() {
			standing := machine.Check(h.ctx, account, capacity.PolicyOf(team.Config, model))
			standing.Windows, standing.ReadAt = nil, protocol.Time{} // they change with every reading, and decide nothing
			offer.Accounts[i] = protocol.OfferedAccount{Capacity: standing, Slots: max(slots, 0)}
		})
	}
	checks.Wait()
	return h.trim(offer), errors.Join(poolErr, leasesErr)
}

// offered is this host's accounts, as the log has them.
func (h *host) offered(s *plan.State) []protocol.OfferedAccount {
	for _, host := range s.Hosts {
		if host.Name == h.name {
			return slices.Clone(host.Accounts)
		}
	}
	return nil
}

func (h *host) barred(account string) bool {
	return slices.ContainsFunc(read(h, h.offered), func(a protocol.OfferedAccount) bool { return a.Account == account && a.Bar != "" })
}

// lease holds an account for a task. Lanes that share accounts do without when the slots are taken.
func (h *host) lease(name, task string) (release func(), err error) {
	machine := h.Machine(h.team())
	account, err := machine.Account(name)
	if err != nil {
		return nil, err
	}
	held, err := machine.Lease(account, h.holder("lane "+task))
	if errors.Is(err, capacity.ErrHeld) && h.team().Config.ShareLeadAccount {
		err = nil
	} else if !errors.Is(err, capacity.ErrHeld) {
		h.must(err)
	}
	return func() {
		held.Release()
		h.changed.send()
	}, err
}

// holder names the run, and who in it has a lease.
func (h *host) holder(who string) string { return h.Run.Project.Root + " " + who }

// holds looks past the process, in which a worker may serve several swarms.
func (h *host) holds(lease protocol.Lease) bool {
	return lease.PID == os.Getpid() && strings.HasPrefix(lease.Holder, h.holder(""))
}

// leaseForLead keeps other runs' lanes off the account, as the plan does this one's.
// While someone else holds it they share it, since a lead that waited might wait for ever.
// So might two swarms that each led on the account that the other needs, so one that sleeps holds none.
func (h *host) leaseForLead(name string) {
	if name != "" && read(h, func(s *plan.State) bool { return s.Status(time.Now()).Status == protocol.RateLimited }) {
		name = ""
	}
	if h.leadLease != nil && h.leadLease.Account != name {
		h.leadLease.Release()
		h.leadLease = nil
		h.changed.send()
	}
	if h.leadLease != nil || name == "" {
		return
	}
	machine := h.Machine(h.team())
	if account, err := machine.Account(name); err == nil {
		h.leadLease, _ = machine.Lease(account, h.holder(protocol.Lead))
	}
}

// teamWith is the swarm's team with speaker in it, and every account that the swarm may use in its pool.
func teamWith(team protocol.Team, speaker protocol.Participant) protocol.Team {
	team.Config.Pool = slices.Clone(team.Config.Pool)
	var others []protocol.Participant
	for _, p := range team.Participants {
		if p.Name != speaker.Name {
			others = append(others, p)
		} else if !slices.Contains(team.Config.Pool, p.AccountName()) {
			team.Config.Pool = append(team.Config.Pool, p.AccountName())
		}
	}
	team.Participants = append(others, speaker)
	return team
}

// costUSD is all that the swarm is known to have spent, with this host's turns in flight.
func (h *host) costUSD() float64 {
	total := read(h, func(s *plan.State) float64 { return s.Spend().CostUSD })
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, usd := range h.unreported {
		total += usd
	}
	return total
}

// sameJSON compares values as the board stores them.
func sameJSON(a, b any) bool {
	first, _ := json.Marshal(a) // the protocol's types always encode
	second, _ := json.Marshal(b)
	return bytes.Equal(first, second)
}
