package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// shownMatches is how many runs an error names.
const shownMatches = 5

// ErrNotYet refuses to start a run before the queue has found what its worktree begins from.
var ErrNotYet = errors.New("the run is in the queue, which starts it when its turn comes; `autodev runs` says what it waits for")

// At returns another of the project's runs, or one of another project on this machine.
func (r *Run) At(run runs.Run) *Run {
	return &Run{Run: run, Binary: r.Binary, Env: r.Env, Provider: r.Provider, Demo: r.Demo}
}

// findOther finds the run, other than the current one, that has this whole id.
func (r *Run) findOther(id string) (_ runs.Run, found bool) {
	if filepath.IsLocal(id) && filepath.Base(id) == id && id != "." {
		for _, other := range []runs.Run{runs.AddedAs(r.Project, id), runs.ArchivedAs(r.Project, id)} {
			if other.Exists() {
				return other, true
			}
		}
	}
	return runs.Run{}, false
}

// complete returns the one id that begins with part, or whose last four characters it is.
func (r *Run) complete(part, currentID string) (string, error) {
	ids := []string{currentID}
	for _, other := range append(runs.Added(r.Project), runs.Archived(r.Project)...) {
		ids = append(ids, other.Name())
	}
	ids = slices.DeleteFunc(ids, func(id string) bool { return !strings.HasPrefix(id, part) && !strings.HasSuffix(id, "-"+part) })
	switch {
	case len(ids) > 1:
		return "", fmt.Errorf("%.60q could mean any of %s; give more of the id", part, words.Few(ids, shownMatches))
	case len(ids) == 0 || ids[0] == part:
		return "", fmt.Errorf("%w %.60q; `autodev runs` lists them", ErrNoSuchRun, part)
	}
	return ids[0], nil
}

// Files is .autodev/ as this run would take it up: an added run keeps its own goal.
func (r *Run) Files() (project.Files, error) {
	files, err := r.Project.Files()
	if err != nil || r.AddedID() == "" {
		return files, err
	}
	confirmed, err := r.Confirmed()
	files[project.GoalFile] = confirmed[project.GoalFile]
	return files, err
}

// addStanding completes the view of an added run with what only the queue knows.
func (r *Run) addStanding(view *protocol.RunView, state *rules.State, pending []protocol.Request) error {
	if r.AddedID() == "" {
		return nil
	}
	standing, err := r.Standing()
	_, halted := rules.Halt(pending)
	view.Run, view.Draft = r.AddedID(), ""
	err = cmp.Or(err, r.addPull(view))
	switch {
	case view.Alive, Finished(*view):
	case standing.Dropped:
		view.Status, view.Reason, view.Next, view.NeedsYou = protocol.Dropped, "You dropped the run.", nextStart, []protocol.Need{}
	case !isUnsent(state):
	case standing.Failure != "":
		view.Status, view.Reason, view.Next = protocol.Errored, standing.Failure, nextStart
	case halted:
		view.Status, view.Cause, view.Reason, view.Next = protocol.Paused, protocol.CauseUser, "You paused the run before it began.", nextStart
	default:
		view.Status, view.Reason, view.Next = protocol.InQueue, "It waits its turn in the queue.", "autodev runs"
	}
	return err
}

// isUnsent is true until a daemon has recorded a status, so also of a start that was cut short.
func isUnsent(state *rules.State) bool { return state.Status == protocol.Idle && state.Reason == "" }

// awaitsTurn reports whether this is an added run that has yet to be sent out.
func (r *Run) awaitsTurn(state *rules.State) bool { return r.AddedID() != "" && isUnsent(state) }

// rejoin puts an added run that is being started back in the queue, which bounds and tends it.
func (r *Run) rejoin(ctx context.Context) error {
	if r.AddedID() == "" {
		return nil
	}
	_, unlock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	standing, err := r.Standing()
	order, orderErr := r.Order()
	if err := cmp.Or(err, orderErr); err != nil {
		return err
	}
	err = cmp.Or(r.SetStanding(runs.Standing{Until: standing.Until}), runs.EditQueue(r.Project, func(q *runs.Queue) { q.Enlist(r.AddedID()) }))
	if w, _ := r.Worktree(); err != nil || order.Base != "" || w == nil || w.Ready || order.After == "" && order.Pull == nil {
		return err
	}
	// This withdraws a pause, and is the request that the queue would store.
	pending, _, err := r.Inbox().List()
	if _, halted := rules.Halt(pending); halted {
		_, err = r.Inbox().Put(protocol.Request{Kind: protocol.RequestResume})
	}
	return cmp.Or(err, ErrNotYet)
}

// leave takes an added run off the queue: any, or only one that has yet to be sent out.
func (r *Run) leave(ctx context.Context, evenIfSent bool) (wasQueued bool, err error) {
	if r.AddedID() == "" {
		return false, nil
	}
	_, unlock, err := r.Lock(ctx) // The queue holds this while it starts the run.
	if err != nil {
		return false, err
	}
	defer unlock()
	state, _ := ledger.Read(r.Run) // A damaged run is dropped all the same.
	if wasQueued = state != nil && isUnsent(state); !wasQueued && !evenIfSent {
		return false, nil
	}
	return wasQueued, r.SetStanding(runs.Standing{Dropped: true})
}

// Drop takes a run off the queue, and stops it. Its work is kept, and a start brings it back.
func (r *Run) Drop(ctx context.Context) (protocol.StopResult, error) {
	if _, err := r.leave(ctx, true); err != nil {
		return protocol.StopResult{}, err
	}
	result, err := r.Stop(ctx)
	if err == nil {
		result.Withdrawals = r.WithdrawEnded(ctx)
	}
	return result, err
}

// SendOut launches a daemon for an added run that has yet to be sent out, or that has lost its own.
// Only the first start stores a request, and only once, so however often this is cut
// short and repeated, it never starts a run that has stopped meanwhile.
func (r *Run) SendOut(ctx context.Context) (none protocol.StartResult, err error) {
	if err := r.Authorize(); err != nil {
		return none, err
	}
	if err := r.prepareStart(ctx); err != nil {
		return none, err
	}
	state, pending, err := r.readTogether()
	if _, halted := rules.Halt(pending); err == nil && !halted && isUnsent(state) && !slices.ContainsFunc(pending, isStart) {
		_, err = r.Inbox().Put(protocol.Request{Kind: protocol.RequestResume})
	}
	if err != nil {
		return none, err
	}
	greeting, err := r.launch(ctx)
	return protocol.StartResult{PID: greeting.PID, Launched: greeting.PID != 0}, err
}

func isStart(request protocol.Request) bool { return request.Kind == protocol.RequestResume }

// WakeQueue launches the queue's watcher, unless it is alive, or no run was ever added and no phone is paired.
// With nothing to do, the watcher is gone again before this returns.
func (r *Run) WakeQueue(ctx context.Context) error {
	queue, err := runs.ReadQueue(r.Project)
	pairing, _ := runs.ReadPairing(r.Project.Home()) // `autodev doctor` reports the fault.
	if err != nil || len(queue.Runs) == 0 && (!pairing.Exists() || !r.Current().Exists()) {
		return err
	}
	lock := flock.New(runs.WatcherLockPath(r.Project))
	if free, err := lock.TryLock(); !free {
		return err
	}
	if err := lock.Close(); err != nil {
		return err
	}
	_, err = r.Current().Detach(ctx, "the queue's watcher ended before it began", "watcher")
	return err
}
