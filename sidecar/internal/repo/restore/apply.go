package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"autodev/shared/protocol"
)

// Witness is told of a restore, so that the run's logs never claim more than the disk holds.
type Witness struct {
	// Begin is called before the first file changes.
	Begin func() error
	// End is called after the last, with the checkout as it then is.
	End func(ctx context.Context, after protocol.Snapshot) error
}

// Apply saves the present and carries out the plan. All that needs room on the
// disk is written before the first file changes.
func (p *Plan) Apply(ctx context.Context, witness Witness) (protocol.RestoreResult, error) {
	result := protocol.RestoreResult{RestorePreview: p.Preview}
	root, err := os.OpenRoot(p.restorer.Repo.Root())
	if err != nil {
		return result, err
	}
	defer root.Close()
	w := &writer{Restorer: p.restorer, root: root, plan: p}
	if err := w.prepare(ctx); err != nil {
		return result, errors.Join(fmt.Errorf("no file was changed: %w", err), w.unstage())
	}
	if result.Unignored, err = w.carryOut(ctx, witness); err != nil {
		return result, errors.Join(err, w.unstage(), p.record.interruption())
	}
	result.Restored = true
	return result, nil
}

// writer carries out one plan.
type writer struct {
	*Restorer
	root *os.Root
	plan *Plan
	// bulk is set for many files on a local disk.
	bulk bool
}

func (w *writer) prepare(ctx context.Context) error {
	if err := w.stage(ctx); err != nil {
		return err
	}
	w.reach()
	if err := w.savePresent(ctx); err != nil {
		return fmt.Errorf("save the present: %w", err)
	}
	w.reach()
	at := &cursor{root: w.root}
	defer at.close()
	for _, s := range w.plan.steps {
		if s.Before.hasBytes() {
			if err := w.checkUnchanged(at, string(s.Path), s.Before); err != nil {
				return err
			}
		}
	}
	if err := cmp.Or(ctx.Err(), findObstacle(w.root, w.plan.steps)); err != nil {
		return err
	}
	return w.write(w.plan.record)
}

// savePresent pins what the plan stored.
func (w *writer) savePresent(ctx context.Context) error {
	saved := fmt.Sprintf("%s/saved/%s/", w.Run, time.Now().UTC().Format("20060102-150405.000000"))
	return errors.Join(
		w.Repo.Pin(ctx, saved+"tree", w.plan.Present),
		w.Repo.Pin(ctx, saved+"replaced", protocol.Snapshot{Tree: w.plan.captured}),
	)
}

func (w *writer) carryOut(ctx context.Context, witness Witness) (hidden []string, err error) {
	// From here on, going on is safer than stopping.
	ctx = context.WithoutCancel(ctx)
	w.reach()
	if err := witness.Begin(); err != nil {
		return nil, err
	}
	for _, phase := range []func() error{w.clear, w.place, w.unstage, w.syncFolders} {
		if err := phase(); err != nil {
			return nil, err
		}
	}
	after, hidden, err := w.snapshotHiding(ctx)
	if err != nil {
		return nil, err
	}
	done := w.plan.record
	done.After = after
	// An undo compares with this, so it too must survive `git gc`.
	if err := w.Repo.Pin(ctx, w.Run+"/saved/result", after); err != nil {
		return nil, err
	}
	w.reach()
	if err := witness.End(ctx, after); err != nil {
		return nil, err
	}
	w.reach()
	return hidden, w.write(done)
}

func (w *writer) reach() {
	if w.reached != nil {
		w.reached()
	}
}
