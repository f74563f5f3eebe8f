package engine

import (
	"context"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/rules"
)

// checkBranch returns a rules.OffBranch if the checkout has left the run's branch,
// so that nothing is committed, built or judged on another.
func (e *engine) checkBranch(ctx context.Context) error {
	if e.job.Workspace.Head == LeaveHead || !e.state.Started() || !e.repo.IsRepository() {
		return nil
	}
	if e.state.Branch == nil {
		now, err := e.repo.Branch(ctx)
		if err != nil {
			return err
		}
		return e.moveToBranch(now)
	}
	switch now, on, err := e.repo.IsOn(ctx, e.state.Branch.Name, e.state.Work.Left.Head); {
	case err != nil:
		return err
	case !on:
		return e.state.OffBranch(now)
	case now != e.state.Branch.Name:
		return e.moveToBranch(now)
	}
	return nil
}

func (e *engine) moveToBranch(name string) error {
	return e.ledger.Record(protocol.Entry{Branch: &protocol.Branch{Name: name}})
}

// needsBranch is false for a step that leaves the checkout alone, and says nothing of the work.
func needsBranch(step rules.Step) bool {
	switch step := step.(type) {
	case rules.Sleep:
		return false
	case rules.Stop:
		return step.Status == protocol.Completed
	}
	return true
}

// followBranching runs a turn. If that made a branch from the run's own and left it
// checked out, as a goal may ask, the run goes with it.
func (e *engine) followBranching(ctx context.Context, turn func() error) error {
	if e.state.Branch == nil || e.job.Workspace.Head != FollowBranch {
		return turn()
	}
	before, listErr := e.repo.Branches(ctx)
	work := e.state.Work.Kept.Head
	if slices.Contains(before, e.state.Branch.Name) {
		work = "refs/heads/" + e.state.Branch.Name
	}
	if err := turn(); err != nil || listErr != nil {
		return err
	}
	now, _ := e.repo.Branch(ctx) // the next step's check reports a HEAD that cannot be read
	if now == "" || now == e.state.Branch.Name || slices.Contains(before, now) || !e.repo.Contains(ctx, work) {
		return nil
	}
	e.Note("The run goes on on %s, a new branch that has all of its work.", now)
	return e.moveToBranch(now)
}
