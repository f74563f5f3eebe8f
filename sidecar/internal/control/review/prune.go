package review

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

// Prunable is what Prune would drop.
func Prunable(ctx context.Context, run *control.Run) (protocol.PruneResult, error) {
	return prune(ctx, run, true)
}

// Prune drops the checkpoints of this project's archived and retired runs, and what their restores saved,
// and this run's damaged ones. A later `git gc` frees what they took up in .git.
func Prune(ctx context.Context, run *control.Run) (protocol.PruneResult, error) {
	if err := run.Authorize(); err != nil {
		return protocol.PruneResult{}, err
	}
	return prune(ctx, run, false)
}

func prune(ctx context.Context, run *control.Run, onlyPreview bool) (protocol.PruneResult, error) {
	result := protocol.PruneResult{Runs: []string{}}
	state, _ := ledger.Read(run.Run) // A run whose records are damaged is read as far as it can be.
	h, err := openAt(ctx, follow.Own(run), cmp.Or(state, new(rules.State)), run.Project.Root, false)
	if err != nil {
		return result, err
	}
	defer h.Close()
	pins, pinsErr := h.Pins(ctx, "")
	result.Damaged, err = h.damagedPins(ctx)
	var names []string
	archived := archivedRuns(run.Project)
	for _, pin := range pins {
		// Other projects and checkouts of the repository keep their live runs' pins here too.
		id, _, _ := strings.Cut(pin.Name, "/")
		if name, ok := archived[id]; ok {
			names, result.Runs = append(names, pin.Name), append(result.Runs, name)
		}
	}
	for _, name := range result.Damaged {
		names = append(names, state.Begin.Run+"/"+name)
	}
	slices.Sort(result.Runs)
	result.Runs, result.Refs = slices.Compact(result.Runs), len(names)
	if err := cmp.Or(pinsErr, err); err != nil || onlyPreview {
		return result, err
	}
	if err := h.Unpin(ctx, names...); err != nil {
		return result, err
	}
	return result, sweep(ctx, run.Current(), h.Repo)
}

// sweepGrace is how long a live run is given to pin a snapshot that it has taken.
const sweepGrace = time.Hour

// sweep frees what the private store holds for no checkpoint, and not for the current run or an added one.
func sweep(ctx context.Context, run *control.Run, root *repo.Repo) error {
	since := time.Now().Add(-sweepGrace)
	added := slices.DeleteFunc(runs.Added(run.Project), runs.Run.IsRetired)
	if lock, err := ledger.Lock(run.Run); err == nil {
		defer lock.Close()
		if len(added) == 0 { // The queue may start one at any moment.
			since = time.Now()
		}
	} else if !errors.Is(err, ledger.ErrLocked) {
		return err
	}
	var inUse []protocol.Snapshot
	for _, each := range append(added, run.Run) {
		states, err := statesWithLanes(each)
		if err != nil {
			return err
		}
		for _, state := range states {
			inUse = append(inUse, state.Begin.Base, state.Work.Credited, state.Work.Kept, state.Work.Left)
		}
	}
	return root.Sweep(ctx, inUse, since)
}

// archivedRuns maps the id of each archived or retired run, and of each of its lanes, to the run's.
func archivedRuns(p project.Project) map[string]string {
	ids := map[string]string{}
	retired := slices.DeleteFunc(runs.Added(p), func(run runs.Run) bool { return !run.IsRetired() })
	for _, run := range append(runs.Archived(p), retired...) {
		ids[run.Name()] = run.Name()
		states, _ := statesWithLanes(run) // The lanes of a damaged archive keep their checkpoints.
		for _, state := range states {
			ids[state.Begin.Run] = run.Name()
		}
	}
	return ids
}

func statesWithLanes(run runs.Run) (states []*rules.State, err error) {
	for _, each := range append([]runs.Run{run}, run.Lanes()...) {
		state, err := ledger.Read(each)
		if err != nil {
			return states, err
		}
		states = append(states, state)
	}
	return states, nil
}
