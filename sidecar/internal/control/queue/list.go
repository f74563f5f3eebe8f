package queue

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/report"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
)

// List is the project's runs, with this many past ones at most. Of the older ones it reads only the names.
func List(run *control.Run, past int) (protocol.RunList, error) {
	s, err := survey(run)
	return s.list(past), err
}

// ListAll is List for every project on this machine.
func ListAll(run *control.Run, past int) (lists []protocol.RunList, err error) {
	for _, p := range project.All(run.Project.Home()) {
		list, listErr := List(run.At(runs.Current(p)), past)
		if err = cmp.Or(err, listErr); len(list.Runs) > 0 {
			lists = append(lists, list)
		}
	}
	return lists, err
}

func (s state) list(past int) protocol.RunList {
	var rows []protocol.RunRow
	for _, e := range s.all() {
		if e.id() == "" {
			continue
		}
		if e.isQueued() && !e.isWorking() {
			e.view.Reason = cmp.Or(s.waitOf(e).why, e.view.Reason)
		}
		rows = append(rows, e.row(false))
	}
	older := s.past()
	for ; len(older) > 0 && past > 0; older = older[1:] {
		if run := older[0]; run.Ended() || !hasNoOrder(run) {
			rows, past = append(rows, read(s.current.run.At(run)).row(true)), past-1
		}
	}
	list := protocol.RunList{Root: s.current.run.Project.Root, Runs: rows, Older: len(older), Several: len(s.added) > 0}
	if s.any(func(e entry) bool { return e.isQueued() || e.isTended() }) {
		list.Held = s.held()
	}
	if s.now.Before(s.queue.Until.Time) {
		list.PausesAt = s.queue.Until
	}
	return view.Runs(list)
}

// past is newest first. An id begins with its time.
func (s state) past() []runs.Run {
	past := slices.DeleteFunc(runs.Others(s.current.run.Project), func(run runs.Run) bool { return slices.Contains(s.queue.Runs, run.AddedID()) })
	slices.SortFunc(past, func(a, b runs.Run) int { return strings.Compare(b.Name(), a.Name()) })
	return past
}

func (e entry) row(isPast bool) protocol.RunRow {
	return view.Row(e.view, protocol.RunRow{
		ID: e.id(), Branch: e.branch, CostUSD: e.costUSD, After: e.order.After, Pull: e.pull,
		Current: e.run.Dir == e.run.Project.Dir, Past: isPast,
	}, e.isTended())
}

// Follow calls each with the list, now and whenever it changes, until ctx ends or each fails.
func Follow(ctx context.Context, run *control.Run, past int, each func(protocol.RunList) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// Otherwise the nearest folder to watch would be the user's whole home.
	if err := journal.MkdirAll(run.Project.Home()); err != nil {
		return err
	}
	changes := newChanges(run)
	changes.wholeFolders = true
	for shown := (protocol.RunList{}); ; {
		s, err := changes.survey(ctx)
		if err != nil {
			return err
		}
		list := s.list(past)
		if !reflect.DeepEqual(list, shown) {
			if err := each(list); err != nil {
				return err
			}
		}
		shown = list
		if err := changes.next(ctx, s, list.PausesAt.Time, nil); err != nil {
			return err
		}
	}
}

// Report sums up the night.
func Report(run *control.Run) (protocol.QueueReport, error) {
	list, err := List(run, protocol.PastRuns)
	night := protocol.QueueReport{RunList: list, CostUSD: view.CostOf(list.Runs)}
	night.Markdown = report.Night(night, time.Local)
	return night, err
}

// Meant is the run that a command means when it names none: the current run, else the only
// unfinished one, else the latest. One that changes its run is refused if it could mean several.
func Meant(run *control.Run, changes bool) (*control.Run, error) {
	queue, err := runs.ReadQueue(run.Project)
	if err != nil || len(queue.Runs) == 0 {
		return run, nil //nolint:nilerr // The current run has no part in a damaged queue, which `autodev runs` reports.
	}
	s, err := survey(run)
	if err != nil || s.current.id() != "" || s.current.view.Status != protocol.Idle || len(s.added) == 0 {
		return run, err
	}
	candidates := slices.DeleteFunc(slices.Clone(s.added), func(e entry) bool { return !e.isUnfinished() })
	if len(candidates) == 0 {
		candidates = s.added
	}
	switch {
	case len(candidates) == 1:
		return candidates[0].run, nil
	case !changes:
		return s.added[len(s.added)-1].run, nil
	}
	var choices strings.Builder
	for _, e := range candidates {
		fmt.Fprintf(&choices, "\n  %s  %s: %s", e.id(), strings.ToLower(view.Headline(e.view).Label), e.view.Goal)
	}
	return nil, fmt.Errorf("this could mean several runs, so nothing was done; name one with --run ID:%s", choices.String())
}

// Suspending is the run that is about to suspend the machine, or nil.
func Suspending(run *control.Run) *control.Run {
	queue, _ := runs.ReadQueue(run.Project) // `autodev runs` reports its damage.
	for _, added := range listed(run, queue) {
		if !ledger.ReadSupervisor(added).SuspendAt.IsZero() {
			return run.At(added)
		}
	}
	return nil
}
