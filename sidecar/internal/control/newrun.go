package control

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project/memory"
	"autodev/sidecar/internal/repo/restore"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// unreadFile holds, in an archive, the requests that its run never read.
const unreadFile = "inbox.json"

// NewRun archives the run's records, goal and memory, so that the next start
// begins afresh. It works on a damaged run too, but not on a live one.
func (r *Run) NewRun(ctx context.Context) (protocol.ArchiveResult, error) {
	result, err := r.archive(ctx)
	if err == nil {
		result.Withdrawals = r.WithdrawEnded(ctx)
	}
	return result, err
}

func (r *Run) archive(ctx context.Context) (protocol.ArchiveResult, error) {
	if r.Demo {
		return protocol.ArchiveResult{}, ErrDemo
	}
	if r.AddedID() != "" {
		return protocol.ArchiveResult{}, ErrAdded
	}
	ctx, unlock, err := r.Lock(ctx)
	if err != nil {
		return protocol.ArchiveResult{}, err
	}
	defer unlock()
	r.dismissSupervisor(ctx)
	lock, err := r.LockStopped(ctx)
	if err != nil {
		return protocol.ArchiveResult{}, err
	}
	defer lock.Close()
	if ctx, err = PointOfNoReturn(ctx); err != nil {
		return protocol.ArchiveResult{}, err
	}
	if err := errors.Join(r.FinishArchive(), restore.CheckFinished(r.RestorePath())); err != nil {
		return protocol.ArchiveResult{}, err
	}
	pending, _, inboxErr := r.Inbox().List()
	remembered, memoryErr := memory.Of(r.Project).Read()
	if err := errors.Join(inboxErr, memoryErr); err != nil {
		return protocol.ArchiveResult{}, err
	}
	// Beside damage, this is the state as far as the damaged line.
	state, damage := ledger.Read(r.Run)
	// A worktree whose record is damaged is left where it is.
	w, worktreeDamage := r.Worktree()
	if damage == nil && worktreeDamage == nil && w == nil && !state.Started() && state.Status == protocol.Idle && !memory.HasEntries(remembered) && len(unread(pending)) == 0 {
		return protocol.ArchiveResult{}, nil
	}
	// An etcd that is gone for good must not keep the user from a new run.
	telling, cancel := context.WithTimeout(ctx, viewPatience)
	defer cancel()
	if err := r.stopEverywhere(telling, state.Begin.Run); err != nil {
		slog.Warn(err.Error())
	}
	if state.Turn != nil {
		proc.EndTree(state.Turn.Agent) // no later daemon would know of it
	}
	if err := ledger.EndLostStep(r.Run); err != nil {
		return protocol.ArchiveResult{}, err
	}
	if err := r.endLanes(); err != nil {
		return protocol.ArchiveResult{}, err
	}
	ledger.CloseBrowser(r.Run)
	name := state.Begin.Run
	if name == "" {
		name = time.Now().UTC().Format("20060102-150405.000")
	}
	lanes := r.laneWorktrees(state.Begin.Run)
	if err := r.Archive(name); err != nil {
		return protocol.ArchiveResult{}, err
	}
	result := protocol.ArchiveResult{Dir: runs.ArchivedAs(r.Project, name).Dir, Lanes: lanes}
	if w != nil {
		result.Worktree = r.fate(*w, workspace.Retire(ctx, r.Run, *w))
	}
	left := slices.DeleteFunc(slices.Clone(pending), func(request protocol.Request) bool {
		return rules.Halts(request) || request.ID == state.Request
	})
	result.Unread = len(unread(left))
	if err := keepUnread(result.Dir, left); err != nil {
		return result, err
	}
	// These were meant for the old run: its gate g3 is not the next run's.
	for _, request := range pending {
		err = errors.Join(err, r.Inbox().Remove(request.ID))
	}
	return result, err
}

// LockStopped takes the lock of a run that has stopped, whose daemon may still be exiting.
func (r *Run) LockStopped(ctx context.Context) (*flock.Flock, error) {
	deadline := time.Now().Add(busyPatience)
	for {
		lock, err := ledger.Lock(r.Run)
		if !errors.Is(err, ledger.ErrLocked) {
			return lock, err
		}
		if state, _ := ledger.Read(r.Run); Alive(state) || time.Now().After(deadline) {
			return nil, fmt.Errorf("%w; run `autodev stop` first", err)
		}
		if err := alarm.Sleep(ctx, lockInterval); err != nil {
			return nil, err
		}
	}
}

func keepUnread(dir string, unread []protocol.Request) error {
	if len(unread) == 0 {
		return nil
	}
	return journal.WriteJSON(filepath.Join(dir, unreadFile), unread)
}
