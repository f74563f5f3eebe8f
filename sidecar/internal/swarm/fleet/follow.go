package fleet

import (
	"cmp"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/rules"
)

// workerPatience is how long a worker gets to join, or to come back, before the user is asked for accounts.
const workerPatience = time.Minute

func (f *Fleet) follow(hosts, listings <-chan struct{}) {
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
func (f *Fleet) reportLost(starting bool) error {
	if err := f.Log.CatchUp(f.Ctx); err != nil {
		return err
	}
	joined := f.Plan().Hosts
	leases, err := f.place.Board.List(f.Ctx, f.place.Hosts())
	if err != nil {
		return err
	}
	var lost []string
	for _, host := range joined {
		if !slices.ContainsFunc(leases, func(lease board.Entry) bool { return string(lease.Value) == host.Name }) {
			lost = append(lost, host.Name)
		}
	}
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

// offerIfAbsent offers the machine again if the log lacks it, as when it was given up just as it came back.
func (f *Fleet) offerIfAbsent() {
	if f.Plan().Host(f.Name) == nil {
		f.Accounts.Offer()
	}
}

// SpreadHalt tells the others of the user's pause or stop here. It returns that, or else one from elsewhere.
func (f *Fleet) SpreadHalt(own rules.Stop) rules.Stop {
	if !f.Shared {
		return own
	}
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

func (f *Fleet) expectWorkers() {
	f.expecting.Add(1)
	time.AfterFunc(workerPatience, func() {
		f.expecting.Add(-1)
		f.Changed.Send()
	})
}

// AwaitsWorkers reports whether a worker may yet bring an account that the pool names.
func (f *Fleet) AwaitsWorkers() bool {
	absent := slices.Clone(f.Plan().Team.Config.Pool)
	for _, host := range f.Plan().Hosts {
		for _, offered := range host.Accounts {
			absent = slices.DeleteFunc(absent, func(name string) bool { return name == offered.Account })
		}
	}
	return len(absent) > 0 && f.expecting.Load() > 0
}
