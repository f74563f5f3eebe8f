package control

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/capacity"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/repo/restore"
	"autodev/sidecar/internal/rules"
)

const (
	// busyPatience is how long a lock's holder gets to finish starting or exiting.
	busyPatience = 10 * time.Second
	// lockInterval spaces the looks at a lock, whose release raises no event.
	lockInterval = 50 * time.Millisecond
)

// CheckUnfinished returns ErrFinished or nil. A start reports a run that is too damaged to have a status.
func (r *Run) CheckUnfinished() error {
	if view, err := r.Status(); err == nil && Finished(view) {
		return ErrFinished
	}
	return nil
}

// Finished reports whether a run has completed, with no message waiting to reopen it.
func Finished(view protocol.RunView) bool {
	return view.Status == protocol.Completed && len(view.Queued) == 0
}

// Start makes sure that a daemon has the run, with the team as it was last
// confirmed. It withdraws any pause, and returns once the baseline is made.
func (r *Run) Start(ctx context.Context) (protocol.StartResult, error) {
	if err := cmp.Or(r.CheckNotRetired(), r.CheckUnfinished(), r.checkBudget()); err != nil {
		return protocol.StartResult{}, err
	}
	return r.start(ctx)
}

// checkBudget refuses a start that maxCostUsd would pause again at once.
func (r *Run) checkBudget() error {
	view, viewErr := r.Status()
	state, stateErr := ledger.Read(r.Run)
	team, teamErr := r.ConfirmedTeam()
	// The start reports what cannot be read. A done can be checked and accepted for nothing.
	if cmp.Or(viewErr, stateErr, teamErr) == nil && view.Status == protocol.Paused && state.Claim == nil {
		if stop, over := (rules.Budget{SpentUSD: view.Spend.CostUSD, MaxUSD: team.Config.MaxCostUSD}).Over(time.Now()); over {
			return errors.New(stop.Reason)
		}
	}
	return nil
}

// start is for a stored request, which a daemon must read whatever the run's status.
func (r *Run) start(ctx context.Context) (protocol.StartResult, error) {
	if err := r.Authorize(); err != nil {
		return protocol.StartResult{}, err
	}
	if r.AddedID() != "" {
		defer r.WakeQueue(context.WithoutCancel(ctx)) //nolint:errcheck // The run's supervisor tries again as it ends.
	}
	if err := r.rejoin(ctx); err != nil {
		return protocol.StartResult{}, err
	}
	unready := r.prepareStart(ctx)
	ctx, cancelled := PointOfNoReturn(ctx)
	if err := cmp.Or(cancelled, unready); err != nil {
		return protocol.StartResult{}, err
	}
	// The request comes first: a daemon that is exiting looks at the inbox once
	// more, so either it goes on or the look below finds it gone.
	resume, err := r.Inbox().Put(protocol.Request{Kind: protocol.RequestResume})
	if err != nil {
		return protocol.StartResult{}, fmt.Errorf("store the start: %w", err)
	}
	for deadline := time.Now().Add(busyPatience); time.Now().Before(deadline); {
		state, pending, err := r.readTogether()
		if err != nil {
			return protocol.StartResult{}, err
		}
		taken := !slices.ContainsFunc(pending, func(request protocol.Request) bool { return request.ID == resume.ID })
		if taken || Alive(state) {
			if Alive(state) && ledger.ReadSupervisor(r.Run).PID == 0 { // Its supervisor was killed.
				_, _ = r.launch(ctx) // The run goes on either way.
			}
			return protocol.StartResult{PID: state.Daemon.PID}, nil
		}
		greeting, err := r.launch(ctx)
		if err != nil || !greeting.Busy {
			return protocol.StartResult{PID: greeting.PID, Launched: err == nil}, err
		}
		if err := alarm.Sleep(ctx, 4*lockInterval); err != nil {
			return protocol.StartResult{}, err
		}
	}
	return protocol.StartResult{}, fmt.Errorf("%w; look at `autodev status`, then try again", ledger.ErrLocked)
}

// Relaunch starts a run that died in an active status, and no other. One that
// the user has since asked to halt stays down.
func (r *Run) Relaunch(ctx context.Context) (protocol.StartResult, error) {
	if state, pending, err := r.readTogether(); err != nil || halts(pending) || !state.Status.Active() || Alive(state) {
		return protocol.StartResult{}, err
	}
	if r.AddedID() != "" { // The queue may be relaunching it too, and a stored start would outlast a stop.
		return r.SendOut(ctx)
	}
	return r.start(ctx)
}

// prepareStart finds what would make a new daemon fail at its first turn, and
// makes the worktree that it needs.
func (r *Run) prepareStart(ctx context.Context) error {
	state, err := ledger.Read(r.Run)
	if err != nil || Alive(state) {
		return err
	}
	if err := cmp.Or(r.CheckNotRestoring(state), restore.CheckFinished(r.RestorePath()), r.VetFolder(ctx)); err != nil {
		return err
	}
	team, err := r.ConfirmedTeam()
	if sharing, _ := r.Sharing(state.Begin.Run); err == nil && sharing.Clone != "" { // A worker has accounts of its own.
		var offered capacity.Pool
		offered, err = r.Machine().Offered()
		team = capacity.Reseat(team, offered)
	}
	if err != nil {
		return err
	}
	if err := cmp.Or(r.CheckConfinement(nil), r.MachineFor(team, true).Check(ctx), r.Project.ClaimDir()); err != nil {
		return err
	}
	return r.makeWorktree(context.WithoutCancel(ctx), team.Config)
}

// launch executes a detached daemon and waits for its greeting.
func (r *Run) launch(ctx context.Context) (protocol.Greeting, error) {
	return r.Detach(ctx, "the daemon ended before the run started", "daemon")
}
