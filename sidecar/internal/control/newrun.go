package control

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"autodev/shared/protocol"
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

func (r *Run) archive(ctx context.Context) (result protocol.ArchiveResult, err error) {
	if r.Demo {
		return result, ErrDemo
	}
	if r.AddedID() != "" {
		return result, ErrAdded
	}
	ctx, unlock, err := r.Lock(ctx)
	if err != nil {
		return result, err
	}
	defer unlock()
	r.dismissSupervisor(ctx)
	lock, err := r.LockStopped(ctx)
	if err != nil {
		return result, err
	}
	defer lock.Close()
	if ctx, err = PointOfNoReturn(ctx); err != nil {
		return result, err
	}
	if err := errors.Join(r.FinishArchive(), restore.CheckFinished(r.RestorePath())); err != nil {
		return result, err
	}
	pending, _, inboxErr := r.Inbox().List()
	remembered, memoryErr := memory.Of(r.Project).Read()
	if err := errors.Join(inboxErr, memoryErr); err != nil {
		return result, err
	}
	// Beside damage, this is the state as far as the damaged line.
	state, damage := ledger.Read(r.Run)
	// A worktree whose record is damaged is left where it is.
	w, worktreeDamage := r.Worktree()
	isUnused := w == nil && !state.Started() && state.Status == protocol.Idle && !memory.HasEntries(remembered) && !slices.ContainsFunc(pending, rules.IsMessage)
	if cmp.Or(damage, worktreeDamage) == nil && isUnused {
		return result, nil
	}
	if err := r.endAll(ctx, state); err != nil {
		return result, err
	}
	name := cmp.Or(state.Begin.Run, time.Now().UTC().Format("20060102-150405.000"))
	lanes := r.laneWorktrees(state.Begin.Run)
	if err := r.Archive(name); err != nil {
		return result, err
	}
	result = protocol.ArchiveResult{Dir: runs.ArchivedAs(r.Project, name).Dir, Lanes: lanes}
	if w != nil {
		result.Worktree = r.describe(*w, workspace.Retire(ctx, r.Run, *w))
	}
	left := slices.DeleteFunc(slices.Clone(pending), func(request protocol.Request) bool {
		return rules.Halts(request) || request.ID == state.Request
	})
	if len(left) > 0 {
		if err := journal.WriteJSON(filepath.Join(result.Dir, unreadFile), left); err != nil {
			return result, err
		}
	}
	result.Unread = len(slices.DeleteFunc(left, func(request protocol.Request) bool { return !rules.IsMessage(request) }))
	// These were meant for the old run: its gate g3 is not the next run's.
	for _, request := range pending {
		err = errors.Join(err, r.Inbox().Remove(request.ID))
	}
	return result, err
}

// endAll ends what a stopped run still has going, which no later daemon would know of. The caller holds the run's lock.
func (r *Run) endAll(ctx context.Context, state *rules.State) error {
	// An etcd that is gone for good must not keep the user from a new run.
	ctx, cancel := context.WithTimeout(ctx, viewPatience)
	defer cancel()
	if err := r.stopEverywhere(ctx, state.Begin.Run); err != nil {
		slog.Warn(err.Error())
	}
	if state.Turn != nil {
		proc.EndTree(state.Turn.Agent)
	}
	err := ledger.EndLostStep(r.Run)
	for _, lane := range r.Lanes() {
		err = errors.Join(err, ledger.EndLostStep(lane))
	}
	if err == nil {
		ledger.CloseBrowser(r.Run)
	}
	return err
}
