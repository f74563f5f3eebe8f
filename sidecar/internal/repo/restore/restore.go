// Package restore puts a checkout's files back as a snapshot has them, and takes
// that back again. It is the only code that changes a file in a work tree.
//
// It saves whatever it replaces, follows no symlink, and touches neither HEAD,
// the index nor .autodev; in .git it only adds ignore rules. It knows nothing of
// the run: its caller holds the run's lock and tells the team.
package restore

import (
	"context"
	"errors"
	"fmt"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
)

// ErrNothingToUndo means that no restore is on record.
var ErrNothingToUndo = errors.New("there is no restore to undo")

// Restorer restores one checkout.
type Restorer struct {
	Repo *repo.Repo
	// Run names the pins of what is saved.
	Run string
	// Record is the file, outside the checkout, that holds the run's last restore.
	Record string
	// LeftOut holds the paths that some checkpoint is known to have left out.
	LeftOut []string

	// reached is called between any two changes on disk, for tests to stop there.
	reached func()
}

// Plan is a restore, worked out against the files as they are.
type Plan struct {
	Preview protocol.RestorePreview
	// Present is the checkout as the plan found it.
	Present protocol.Snapshot

	restorer *Restorer
	steps    []step
	// captured is a tree of the raw bytes that the steps replace, and that Present lacks.
	captured string
	seen     *survey
	// target is the snapshot being restored, or nil if recorded steps are being finished.
	target *protocol.Snapshot
	// record is what an undo will work from.
	record record
}

// Idle reports whether there is nothing to do.
func (p *Plan) Idle() bool { return len(p.Preview.Changes) == 0 && !p.Preview.Interrupted }

// Plan works out the way to a checkpoint. It changes no file.
func (r *Restorer) Plan(ctx context.Context, target protocol.RestoreTarget, checkpoint protocol.Snapshot) (*Plan, error) {
	last, err := readRecord(r.Record)
	if err != nil {
		return nil, err
	}
	if last == nil || last.finished() {
		return r.plan(ctx, target, func(p *planner) error {
			if target.Ignored {
				return p.wantCopies(ctx, checkpoint)
			}
			return errors.Join(p.wantTree(ctx, checkpoint, nil), p.wantCopies(ctx, checkpoint))
		})
	}
	if last.Target != target {
		return nil, last.interruption()
	}
	return r.resume(ctx, *last)
}

// PlanUndo works out the way back to the files as they were before the last
// restore or undo. If that was an undo that stopped halfway, it finishes it.
func (r *Restorer) PlanUndo(ctx context.Context) (*Plan, error) {
	last, err := readRecord(r.Record)
	switch {
	case err != nil:
		return nil, err
	case last == nil:
		return nil, ErrNothingToUndo
	case !last.finished() && last.Target.Undo:
		return r.resume(ctx, *last)
	}
	back := record{Target: protocol.RestoreTarget{Undo: true}, Steps: reversed(last.Steps)}
	if !last.finished() {
		return r.resume(ctx, back)
	}
	return r.plan(ctx, back.Target, func(p *planner) error {
		if err := p.wantLaterEditsUndone(ctx, *last); err != nil {
			return err
		}
		p.wantSteps(back.Steps)
		return nil
	})
}

// resume works from the recorded steps: with half the ignore rules restored, a
// new plan would delete what the first one spared.
func (r *Restorer) resume(ctx context.Context, begun record) (*Plan, error) {
	plan, err := r.plan(ctx, begun.Target, func(p *planner) error {
		p.wantSteps(begun.Steps)
		return nil
	})
	if err != nil {
		return nil, err
	}
	plan.Preview.Interrupted = true
	plan.record.Before, plan.record.Steps = begun.Before, joined(begun.Steps, plan.steps)
	return plan, nil
}

func (r *Restorer) plan(ctx context.Context, target protocol.RestoreTarget, want func(*planner) error) (*Plan, error) {
	root, err := os.OpenRoot(r.Repo.Root())
	if err != nil {
		return nil, err
	}
	defer root.Close()
	present, err := r.Repo.Snapshot(ctx)
	if err != nil {
		return nil, err
	}
	p := newPlanner(r, newSurvey(root), present)
	defer p.disk.close()
	if err := errors.Join(p.findNested(ctx), want(p)); err != nil {
		return nil, fmt.Errorf("read the files to restore: %w", err)
	}
	captured, err := p.decide(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the files that a restore would replace: %w", err)
	}
	plan := &Plan{Present: present, restorer: r, steps: p.sortedSteps(), captured: captured, seen: p.disk, target: p.then}
	if err := findObstacle(root, plan.steps); err != nil {
		return nil, fmt.Errorf("no file was changed: %w", err)
	}
	plan.record = record{Target: target, Before: present, Steps: plan.steps}
	plan.Preview = protocol.RestorePreview{
		RestoreTarget: target, Digest: digest(plan.steps), Changes: changes(plan.steps), Spared: p.sortedSpared(),
	}
	return plan, nil
}
