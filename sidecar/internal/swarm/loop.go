package swarm

import (
	"context"
	"errors"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/swarm/plan"
)

// lookAgain spaces the looks at what raises no event: the lease of a run that died, and a pull request.
const lookAgain = 30 * time.Second

// sources are all that wakes a host's loop.
type sources struct{ acts, inbox, capacity <-chan struct{} }

// join offers the machine to the swarm, does what is due, and leaves the loop running.
func (h *host) join() error {
	var from sources
	var logErr, inboxErr, capacityErr error
	machine := h.Machine(h.team())
	if err := journal.MkdirAll(machine.Dir()); err != nil {
		return err
	}
	from.acts, logErr = h.log.Watch(h.ctx)
	from.inbox, inboxErr = journal.Watch(h.ctx, h.Run.InboxDir())
	from.capacity, capacityErr = journal.Watch(h.ctx, machine.Dir(), machine.LeaseDir())
	if err := errors.Join(logErr, inboxErr, capacityErr); err != nil {
		return err
	}
	for _, lane := range h.Run.Lanes() {
		if err := ledger.EndLostStep(lane); err != nil {
			return err
		}
	}
	for _, e := range read(h, (*plan.State).Escalations) {
		h.inherited[e.ID] = true
	}
	shown := read(h, func(s *plan.State) int { return len(s.Timeline) })
	h.offer()
	h.followPulls()
	h.removeMerged()
	h.reconcile()
	h.workers.Go(func() { h.loop(from, shown) })
	return context.Cause(h.ctx)
}

func (h *host) loop(from sources, shown int) {
	for h.ctx.Err() == nil {
		shown = h.showMarks(shown)
		h.alertEscalations()
		h.await(from)
		h.reconcile()
	}
}

func (h *host) await(from sources) {
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	var rung <-chan struct{}
	if at := h.nextAlarm(time.Now()); !at.IsZero() {
		rung = alarm.At(ctx, at)
	}
	select {
	case <-ctx.Done():
	case <-h.changed:
	case <-from.inbox:
	case <-from.acts:
		h.must(h.log.CatchUp(ctx))
	case <-from.capacity:
		h.offer()
	case <-rung:
		h.offer()
		h.followPulls()
	}
}

func (h *host) nextAlarm(now time.Time) time.Time {
	return read(h, func(s *plan.State) time.Time {
		at, soon := s.Alarm(now), now.Truncate(lookAgain).Add(lookAgain)
		_, held := s.Due(h.name, now) // as a launch is, whose account could not be leased
		looks := held || len(s.Work(h.name, now).Pulls) > 0 || slices.ContainsFunc(h.offered(s), func(a protocol.OfferedAccount) bool { return a.Slots == 0 })
		if looks && (at.IsZero() || soon.Before(at)) {
			return soon
		}
		return at
	})
}

// reconcile makes what the host runs match the log. It is also all there is to do after a crash.
func (h *host) reconcile() {
	h.readHalt()
	if !h.halted() {
		h.doDue()
	}
	work := h.work()
	h.leaseForLead(work.Reserved)
	h.fence(work)
	for _, assignment := range work.Lanes {
		h.startLane(assignment, nil)
	}
	if !h.halted() {
		h.gateMerges(work.Gates)
		h.startMerge(work.Merge)
	}
	h.wakeThreads()
}

func (h *host) due() (act protocol.Act, due bool) {
	due = read(h, func(s *plan.State) bool {
		act, due = s.Due(h.name, time.Now())
		return due
	})
	return act, due && !h.awaitsWorkers(act)
}

func (h *host) doDue() {
	for act, due := h.due(); due; act, due = h.due() {
		if act.Dispatch != nil && !h.dispatch(act) || act.Dispatch == nil && !h.act(act) {
			return // whatever stood in its way has the loop look again
		}
	}
}

// dispatch launches a task, once its account is leased.
func (h *host) dispatch(act protocol.Act) bool {
	release, err := h.lease(act.Dispatch.Account, act.Dispatch.Task)
	if err != nil {
		h.offer()
		return false
	}
	if h.act(act) {
		for _, assignment := range h.work().Lanes {
			if assignment.Task.ID == act.Dispatch.Task && h.startLane(assignment, release) {
				return true
			}
		}
	}
	release()
	return false
}

// fence ends at once what the user has stopped, and what is no longer this host's to run.
func (h *host) fence(work plan.Work) {
	h.mu.Lock()
	defer h.mu.Unlock()
	stopped := h.halt.Status == protocol.Idle
	for address, t := range h.threads {
		ours := slices.ContainsFunc(work.Lanes, func(a plan.Assignment) bool { return a.Task.ID == address && a.Attempt == t.term })
		if address == protocol.Lead {
			ours = work.Epoch <= t.term
		}
		if stopped || !ours {
			t.interrupted.send()
		}
	}
	if m := h.merging; m != nil && (stopped || work.Merge == nil || work.Merge.Try != m.number) {
		m.cancel()
	}
}

// readHalt is also for a lane between steps, so that none begins after the user has been told of a pause.
func (h *host) readHalt() {
	h.halting.Lock()
	defer h.halting.Unlock()
	requests, _, _ := h.Run.Inbox().List() // the run's engine reports an unreadable inbox
	halt, _ := rules.Halt(requests)
	halt = h.spreadHalt(halt)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.halt = halt
}

// halted reports whether the user, or a budget of theirs, lets nothing more begin.
func (h *host) halted() bool {
	limit := h.team().Config.MaxCostUSD
	spent := limit > 0 && h.costUSD() >= limit-1e-6
	h.mu.Lock()
	defer h.mu.Unlock()
	return spent || h.ending.Load() || h.halt.Status != "" || !h.deadline.IsZero() && !time.Now().Before(h.deadline.Time)
}

// busy reports whether anything but the lead is moving, or is about to.
func (h *host) busy() bool {
	moving := h.lanesElsewhere() || !h.halted() && read(h, func(s *plan.State) bool {
		_, due := s.Due(h.name, time.Now())
		work := s.Work(h.name, time.Now())
		return due || work.Merge != nil || len(work.Gates) > 0 || slices.ContainsFunc(s.Tasks, func(t *plan.Task) bool { return t.Running })
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	for address := range h.threads {
		moving = moving || address != protocol.Lead
	}
	return moving || h.merging != nil
}

// showMarks shows the user the timeline from this mark on, and returns where it ends.
func (h *host) showMarks(from int) int {
	marks := h.marks(from)
	for _, mark := range marks {
		text := mark.Text
		if mark.Task != "" {
			text = mark.Task + ": " + text
		}
		if mark.Kind != protocol.MarkExit {
			h.feed.Emit(protocol.Event{Type: protocol.EventNote, Text: text})
		}
	}
	return from + len(marks)
}

func (h *host) marks(from int) []protocol.Mark {
	return read(h, func(s *plan.State) []protocol.Mark { return slices.Clone(s.Timeline[min(from, len(s.Timeline)):]) })
}
