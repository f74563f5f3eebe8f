package control

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/board/place"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm/acts"
)

// withdrawPatience is how long a command waits for etcd, the workers and the remote together.
const withdrawPatience = 20 * time.Second

var errTooSlow = errors.New("etcd or the remote did not answer in time")

// WithdrawEnded removes from etcd and the remote what they have of the project's archived, dropped and
// past runs. It goes by what is on disk, so each call takes up whatever an earlier one left undone.
func (r *Run) WithdrawEnded(ctx context.Context) (all []protocol.Withdrawal) {
	if r.Authorize() != nil {
		return nil
	}
	ctx, cancel := context.WithTimeoutCause(ctx, withdrawPatience, errTooSlow)
	defer cancel()
	for _, each := range slices.Backward(runs.Others(r.Project)) {
		if !awaitsWithdrawal(each) {
			continue
		}
		kept, err := r.At(each).withdraw(ctx)
		withdrawal := protocol.Withdrawal{Run: each.Name(), Kept: kept}
		if err != nil {
			withdrawal.Error = err.Error()
			if ctx.Err() != nil && !errors.Is(err, place.ErrNotAlone) {
				withdrawal.Error = context.Cause(ctx).Error()
			}
		}
		all = append(all, withdrawal)
	}
	return all
}

// awaitsWithdrawal is false on a worker, as a run is for the machine that began it to end.
func awaitsWithdrawal(run runs.Run) bool {
	if sharing, shared := run.Sharing(run.Name()); !shared || sharing.Withdrawn || sharing.Clone != "" {
		return false
	}
	standing, _ := run.Standing() // with a damaged record, nothing is removed
	queue, err := runs.ReadQueue(run.Project)
	return run.Ended() || standing.Dropped || err == nil && !slices.Contains(queue.Runs, run.Name())
}

// withdraw has this machine hold all of the run before it deletes any. It returns the branches that it made for that.
func (r *Run) withdraw(ctx context.Context) (kept []string, err error) {
	if !r.Ended() { // An added run can be started again at any moment.
		_, unlock, err := r.Lock(ctx)
		if err != nil {
			return nil, err
		}
		defer unlock()
		lock, err := r.LockStopped(ctx)
		if err != nil {
			return nil, err
		}
		defer lock.Close()
		if !awaitsWithdrawal(r.Run) {
			return nil, errors.New("it has been started again")
		}
	}
	id := r.Name()
	if err := place.Withdraw(ctx, r.Run, id, r.MachineName(), protocol.StatusChange(rules.Stopped())); err != nil {
		return nil, err
	}
	log, err := acts.Open(ctx, place.Own(r.Run, id).Acts())
	if err != nil {
		return nil, err
	}
	refs := forge.RefsOf(r.Project.Root, id)
	commits, err := refs.List(ctx)
	if err != nil {
		return nil, err
	}
	swarm := log.State()
	work, err := refs.Keep(ctx, commits, func(task string) bool {
		return swarm.Task(task) != nil && swarm.StateOf(task) == protocol.TaskMerged
	})
	if err != nil {
		return nil, err
	}
	earlier, _ := r.Sharing(id)
	sharing := runs.Sharing{Work: maps.Collect(maps.All(earlier.Work))}
	maps.Copy(sharing.Work, work)
	if err := r.Share(id, sharing); err != nil {
		return nil, err
	}
	if kept, err = refs.Kept(ctx); err == nil {
		err = refs.Delete(ctx, commits)
	}
	if err != nil {
		return kept, err
	}
	sharing.Withdrawn = true
	return kept, r.Share(id, sharing)
}

// finishLeavingEtcd takes up a withdrawal that was cut short after its copy. Until then, etcd
// may hold a worker's act, whose place in the log a new one would take. The caller holds r.Lock.
func (r *Run) finishLeavingEtcd(ctx context.Context) error {
	if !awaitsWithdrawal(r.Run) || r.OnEtcd(ctx, r.Name()) {
		return nil
	}
	lock, err := r.LockStopped(ctx) // A daemon would be putting the swarm back.
	if err != nil {
		return err
	}
	defer lock.Close()
	ctx, cancel := context.WithTimeout(ctx, withdrawPatience)
	defer cancel()
	return place.Withdraw(ctx, r.Run, r.Name(), r.MachineName(), protocol.StatusChange(rules.Stopped()))
}
