package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/words"
)

// addStanding completes the view of an added run with what only the queue knows.
func (r *Run) addStanding(view *protocol.RunView, state *rules.State, pending []protocol.Request) error {
	if r.AddedID() == "" {
		return nil
	}
	standing, err := r.Standing()
	view.Run, view.Draft = r.AddedID(), ""
	err = cmp.Or(err, r.addPull(view))
	switch {
	case view.Alive, Finished(*view):
	case standing.Dropped:
		view.Status, view.Reason, view.Next, view.NeedsYou = protocol.Dropped, "You dropped the run.", nextStart, []protocol.Need{}
	case !isUnsent(state):
	case standing.Failure != "":
		view.Status, view.Reason, view.Next = protocol.Errored, standing.Failure, nextStart
	case halts(pending):
		view.Status, view.Cause, view.Reason, view.Next = protocol.Paused, protocol.CauseUser, "You paused the run before it began.", nextStart
	default:
		view.Status, view.Reason, view.Next = protocol.InQueue, "It waits its turn in the queue.", "autodev runs"
	}
	return err
}

// addPull has a completed run say where its pull request stands, as that is all that is left of it.
func (r *Run) addPull(view *protocol.RunView) (err error) {
	if view.Pull, err = r.Pull(); err != nil || view.Pull == nil || !Finished(*view) {
		return err
	}
	view.Reason = cmp.Or(strings.TrimSpace(view.Pull.Reason+" "+view.Pull.URL), view.Reason)
	if view.Worktree != nil && view.Pull.Number != 0 {
		view.Worktree.Merge = ""
	}
	return nil
}

// nameRun has all that the view of an added run suggests mean that run.
func (r *Run) nameRun(view *protocol.RunView) {
	id := r.AddedID()
	view.AddedID, view.Reason, view.Next = id, words.OnRun(view.Reason, id), words.OnRun(view.Next, id)
	if view.Worktree != nil {
		view.Worktree.Merge = words.OnRun(view.Worktree.Merge, id)
	}
	for i := range view.NeedsYou {
		view.NeedsYou[i].AddedID = id
	}
	if view.Merged = r.IsRetired(); view.Merged {
		view.Worktree, view.Reason = nil, "Its work is merged, and its worktree removed."
	}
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
	if halts(pending) {
		_, err = r.Inbox().Put(protocol.Request{Kind: protocol.RequestResume})
	}
	// Only the queue can find what its worktree begins from.
	return cmp.Or(err, errors.New("the run is in the queue, which starts it when its turn comes; `autodev runs` says what it waits for"))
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
	isStart := func(request protocol.Request) bool { return request.Kind == protocol.RequestResume }
	if err == nil && !halts(pending) && isUnsent(state) && !slices.ContainsFunc(pending, isStart) {
		_, err = r.Inbox().Put(protocol.Request{Kind: protocol.RequestResume})
	}
	if err != nil {
		return none, err
	}
	greeting, err := r.launch(ctx)
	return protocol.StartResult{PID: greeting.PID, Launched: greeting.PID != 0}, err
}

// Reopen brings the run news from its pull request, unless it has that already, and starts it.
func (r *Run) Reopen(ctx context.Context, news protocol.PullNews, to, text string) error {
	ctx, unlock, err := r.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	state, _, _, err := r.foresee()
	if err != nil {
		return err
	}
	if request := (protocol.Request{Kind: protocol.RequestNews, News: news, To: to, Text: text}); news.Number > state.Pull.News {
		if _, err = state.Carry(request); err == nil {
			_, err = r.Inbox().Put(request)
		}
		if err != nil {
			return fmt.Errorf("store the pull request's news: %w", err)
		}
	}
	_, err = r.start(ctx)
	return err
}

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
