package swarm

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/swarm/fleet"
	"autodev/sidecar/internal/swarm/host"
	"autodev/sidecar/internal/swarm/merge"
	"autodev/sidecar/internal/swarm/plan"
)

// scheduler starts and ends lanes and merges, so that what the machine runs matches the plan.
type scheduler struct {
	*host.Host
	fleet  *fleet.Fleet
	merges *merge.Queue
	roster *roster
	alerts *alerts
	// halting is held to read the inbox.
	halting sync.Mutex
}

// sources are all that wakes the scheduler's loop.
type sources struct{ acts, inbox, capacity <-chan struct{} }

// start offers the machine to the swarm, does what is due, and leaves the loop running.
func (s *scheduler) start() error {
	if p := s.Plan(); p.Epoch() > 0 && (s.fleet.Start.ByUser || p.Lead == nil && !s.Shared) {
		s.Act(protocol.Act{From: protocol.User, Resume: true})
	}
	var from sources
	var logErr, inboxErr, capacityErr error
	machine := s.Machine(s.Team())
	if err := journal.MkdirAll(machine.Dir()); err != nil {
		return err
	}
	from.acts, logErr = s.Log.Watch(s.Ctx)
	from.inbox, inboxErr = journal.Watch(s.Ctx, s.Run.InboxDir())
	from.capacity, capacityErr = journal.Watch(s.Ctx, machine.Dir(), machine.LeaseDir())
	if err := errors.Join(logErr, inboxErr, capacityErr); err != nil {
		return err
	}
	for _, lane := range s.Run.Lanes() {
		if err := ledger.EndLostStep(lane); err != nil {
			return err
		}
	}
	for _, e := range s.Plan().Escalations() {
		s.alerts.old[e.ID] = true
	}
	shown := len(s.Plan().Timeline)
	s.Accounts.Offer()
	s.merges.FollowPulls()
	s.merges.DiscardLeftovers()
	s.Workspaces.RemoveMerged()
	s.reconcile()
	s.Workers.Go(func() {
		for s.Ctx.Err() == nil {
			shown = s.showMarks(shown)
			s.alerts.escalations()
			s.await(from)
			s.reconcile()
		}
	})
	return context.Cause(s.Ctx)
}

func (s *scheduler) await(from sources) {
	ctx, cancel := context.WithCancel(s.Ctx)
	defer cancel()
	var rung <-chan struct{}
	if at := s.nextAlarm(time.Now()); !at.IsZero() {
		rung = alarm.At(ctx, at)
	}
	select {
	case <-ctx.Done():
	case <-s.Changed:
	case <-from.inbox:
	case <-from.acts:
		s.Must(s.Log.CatchUp(ctx))
	case <-from.capacity:
		s.Accounts.Offer()
	case <-rung:
		s.Accounts.Offer()
		s.merges.FollowPulls()
	}
}

func (s *scheduler) nextAlarm(now time.Time) time.Time {
	p := s.Plan()
	at, soon := p.Alarm(now), now.Truncate(host.LookAgain).Add(host.LookAgain)
	_, held := p.Due(s.Name, now) // still due, as when its account could not be leased
	looks := held || len(p.Work(s.Name, now).Pulls) > 0 || slices.ContainsFunc(p.Offered(s.Name), func(a protocol.OfferedAccount) bool { return a.Slots == 0 })
	if looks {
		return protocol.Earliest(at, soon)
	}
	return at
}

// reconcile makes what the host runs match the log. It is also all there is to do after a crash.
func (s *scheduler) reconcile() {
	s.readHalt()
	if !s.Limits.Halted() {
		s.doDue()
	}
	work := s.Work()
	s.Accounts.LeaseForLead(work.Reserved)
	stopped := s.Limits.Stopped()
	s.roster.endStale(work, stopped)
	if stopped {
		work.Merges = nil
	}
	s.merges.CancelUnless(work.Merges)
	for _, assignment := range work.Lanes {
		s.startLane(assignment, s.Accounts.LeasesOf("lane "+assignment.Task.ID))
	}
	if !s.Limits.Halted() {
		s.merges.Gate(work.Gates)
		s.merges.Start(work.Merges)
	}
	s.roster.wakeAll()
}

func (s *scheduler) doDue() {
	for {
		act, due := s.Plan().Due(s.Name, time.Now())
		if !due || act.Escalate != nil && s.fleet.AwaitsWorkers() { // a worker may yet mend the shortage
			return
		}
		if act.Dispatch != nil && !s.dispatch(act) || act.Dispatch == nil && !s.Act(act) {
			return // whatever stood in its way has the loop look again
		}
	}
}

// dispatch launches a task, once its account is leased.
func (s *scheduler) dispatch(act protocol.Act) bool {
	leases := s.Accounts.LeasesOf("lane " + act.Dispatch.Task)
	if !leases.Hold(act.Dispatch.Account) {
		s.Accounts.Offer()
		return false
	}
	if s.Act(act) {
		if assignment, here := s.Plan().Assignment(s.Name, act.Dispatch.Task); here && s.startLane(assignment, leases) {
			return true
		}
	}
	leases.Keep()
	return false
}

// readHalt is also called between a lane's steps, so that none begins after the user has been told of a pause.
func (s *scheduler) readHalt() {
	s.halting.Lock()
	defer s.halting.Unlock()
	s.Limits.SetHalt(s.fleet.SpreadHalt(ledger.AskedHalt(s.Run)))
}

// busy reports whether anything but the lead is moving, or is about to.
// A pause waits for the turns on other machines, and a stop for none.
func (s *scheduler) busy() bool {
	p := s.Plan()
	switch {
	case s.roster.hasLanes() || s.merges.Busy():
		return true
	case s.Limits.Halted():
		return !s.Limits.Stopped() && slices.ContainsFunc(p.Running(), func(t *plan.Task) bool { return t.Lane.Host != s.Name })
	}
	_, due := p.Due(s.Name, time.Now())
	return due || p.Merging() || len(p.Work(s.Name, time.Now()).Gates) > 0 || len(p.Running()) > 0
}

// showMarks shows the user the timeline from this mark on, and returns where it ends.
func (s *scheduler) showMarks(from int) int {
	marks := s.Plan().MarksFrom(from)
	for _, mark := range marks {
		text := mark.Text
		if mark.Task != "" {
			text = mark.Task + ": " + text
		}
		if mark.Kind != protocol.MarkExit {
			s.Note("%s", text)
		}
	}
	return from + len(marks)
}
