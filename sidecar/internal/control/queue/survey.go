package queue

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// entry is one run, as it was read.
type entry struct {
	run      *control.Run
	view     protocol.RunView
	order    protocol.Order
	standing runs.Standing
	pull     *protocol.PullView
	// costUSD includes the turn under way.
	costUSD float64
	branch  string
	// daemon and supervisor are those that may be alive.
	daemon     protocol.Process
	supervisor ledger.Supervisor
}

// read shows a run that cannot be read as one that has failed, so that it holds up no other.
func read(run *control.Run) entry {
	e := entry{run: run, supervisor: ledger.ReadSupervisor(run.Run)}
	var orderErr, standingErr, viewErr error
	if run.AddedID() != "" {
		e.order, orderErr = run.Order()
		e.standing, standingErr = run.Standing()
	}
	e.view, viewErr = run.Status()
	e.costUSD, e.pull = e.view.Spend.CostUSD, e.view.Pull
	if state, _ := ledger.Read(run.Run); state != nil {
		e.view.Run, e.daemon = cmp.Or(e.view.Run, state.Begin.Run), state.Daemon
		if state.Turn != nil {
			e.costUSD += state.Turn.Spending.CostUSD
		}
		if state.Branch != nil {
			e.branch = state.Branch.Name
		}
	}
	if w, _ := run.Worktree(); e.view.Merged {
		e.branch = ""
	} else if w != nil {
		e.branch = w.Branch()
	}
	if err := cmp.Or(viewErr, orderErr, standingErr); err != nil {
		e.view = protocol.RunView{
			Run: e.view.Run, AddedID: run.AddedID(), Root: run.Project.Root, Goal: e.view.Goal, NeedsYou: []protocol.Need{},
			Status: protocol.Errored, Reason: err.Error(), Next: "autodev doctor",
		}
	}
	return e
}

// id is empty for a current run that has not begun.
func (e entry) id() string {
	if e.run.Dir == e.run.Project.Dir {
		return e.view.Run
	}
	return e.run.Name()
}

func (e entry) isQueued() bool   { return e.view.Status == protocol.InQueue }
func (e entry) isFinished() bool { return control.Finished(e.view) }
func (e entry) isUnfinished() bool {
	return !e.isFinished() && !e.standing.Dropped
}

// isWorking is also true while a supervisor starts, or restarts, the run.
func (e entry) isWorking() bool {
	return e.view.Alive || e.supervisor.Watching() && (e.view.Status.Active() || e.isQueued())
}

func (e entry) isTended() bool {
	return e.order.Pull != nil && !e.standing.Dropped && (e.pull == nil || !e.pull.State.Over())
}

// hasNoOrder is true of a run whose adding is under way, or was cut short.
func hasNoOrder(run runs.Run) bool {
	_, err := run.Order()
	return errors.Is(err, fs.ErrNotExist)
}

// state is a project's runs, less the past ones, at one time.
type state struct {
	queue runs.Queue
	// config is the one that the user confirmed last, whose limits the queue goes by.
	config  protocol.Config
	current entry
	added   []entry
	now     time.Time
}

func survey(run *control.Run) (s state, err error) {
	s = state{config: protocol.DefaultConfig(), current: read(run.Current()), now: time.Now()}
	if s.queue, err = runs.ReadQueue(run.Project); err != nil {
		return s, err
	}
	for _, added := range listed(run, s.queue) {
		s.added = append(s.added, read(run.At(added)))
	}
	if team, err := lastConfirmed(run, s.queue).ConfirmedTeam(); err == nil {
		s.config = team.Config
	}
	return s, nil
}

func listed(run *control.Run, queue runs.Queue) (added []runs.Run) {
	for _, id := range queue.Runs {
		added = append(added, runs.AddedAs(run.Project, id))
	}
	return slices.DeleteFunc(added, hasNoOrder)
}

func lastConfirmed(run *control.Run, queue runs.Queue) *control.Run {
	among := listed(run, queue)
	slices.Reverse(among) // Of two at the same time, the first counts.
	return run.At(runs.LastConfirmed(append(among, runs.Current(run.Project))))
}

func (s state) all() []entry { return append([]entry{s.current}, s.added...) }

// any looks at the added runs.
func (s state) any(is func(entry) bool) bool { return slices.ContainsFunc(s.added, is) }

func (s state) working() (count int) {
	for _, e := range s.all() {
		if e.isWorking() {
			count++
		}
	}
	return count
}

func (s state) spentUSD() (total float64) {
	for _, e := range s.added {
		total += e.costUSD - s.queue.SpentBefore[e.id()]
	}
	return total
}

// overspent is empty while queueCostUsd lasts.
func (s state) overspent() string {
	const roundingError = 1e-6
	if limit, spent := s.config.QueueCostUSD, s.spentUSD(); limit > 0 && limit-spent < roundingError {
		return fmt.Sprintf("The queue has spent an estimated $%.2f of its $%.2f (queueCostUsd).", spent, limit)
	}
	return ""
}

func (s state) isPastUntil() bool {
	return !s.queue.Until.IsZero() && !s.now.Before(s.queue.Until.Time)
}

// held says which limit keeps the queue from starting anything, if one does.
func (s state) held() string {
	if s.isPastUntil() {
		return "The time given to add --until has passed."
	}
	return s.overspent()
}

// wait is why a run is not started yet. It is zero if nothing is in the way but the want of room.
type wait struct {
	why string
	// until is set if time alone will end it.
	until time.Time
}

func (s state) waitOf(e entry) wait {
	if why := s.held(); why != "" {
		return wait{why: why}
	}
	if e.isQueued() && e.order.After != "" && e.order.Base == "" {
		if why := whyNotAfter(e); why != "" {
			return wait{why: why}
		}
	}
	// An account that is nearly spent is left to the runs that are at work.
	if len(capacity.Rank(e.view.Pool, capacity.Want{AcceptCritical: s.working() == 0})) > 0 {
		return wait{}
	}
	var first time.Time
	for _, account := range e.view.Pool {
		first = protocol.Earliest(first, capacity.NextChange(account))
	}
	if first.IsZero() { // No reset is known, so the run must find out for itself.
		return wait{}
	}
	return wait{why: "It waits for an account with room.", until: first}
}

func whyNotAfter(e entry) string {
	run, err := e.run.Named(e.order.After)
	if err != nil {
		return fmt.Sprintf("It comes after %s, which is gone.", e.order.After)
	}
	switch earlier := read(run); {
	case !earlier.isFinished() && (run.Ended() || earlier.standing.Dropped):
		return fmt.Sprintf("It comes after %s, which was given up.", e.order.After)
	case !earlier.isFinished():
		return fmt.Sprintf("It waits for %s.", e.order.After)
	case e.order.Pull != nil && (earlier.pull == nil || earlier.pull.Number == 0):
		return fmt.Sprintf("It waits for the pull request of %s.", e.order.After)
	}
	return ""
}

// forgetSettled makes past runs of those that need nothing more.
func (s state) forgetSettled(q *runs.Queue) {
	q.Runs = slices.DeleteFunc(q.Runs, func(id string) bool {
		return !runs.AddedAs(s.current.run.Project, id).Exists() ||
			s.any(func(e entry) bool {
				return e.id() == id && !e.isUnfinished() && !e.isTended() && s.now.Sub(e.run.LastChanged()) >= nightGap
			})
	})
}

// recount has the count against queueCostUsd begin now.
func (s state) recount(q *runs.Queue) {
	q.SpentBefore, q.Spent = map[string]float64{}, false
	for _, e := range s.added {
		if slices.Contains(q.Runs, e.id()) {
			q.SpentBefore[e.id()] = e.costUSD
		}
	}
}
