package restore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/go-git/go-git/v5/plumbing/filemode"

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
	after, err := w.carryOut(ctx, witness)
	if err != nil {
		return result, errors.Join(err, w.unstage(), p.record.interruption())
	}
	result.Restored = true
	result.Unignored, err = w.unignored(ctx, p.record, after)
	return result, err
}

// writer carries out one plan.
type writer struct {
	*Restorer
	root *os.Root
	plan *Plan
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
	for _, s := range w.plan.steps {
		if s.Before.hasBytes() {
			if err := w.checkUnchanged(string(s.Path), s.Before); err != nil {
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

func (w *writer) carryOut(ctx context.Context, witness Witness) (protocol.Snapshot, error) {
	// From here on, going on is safer than stopping.
	ctx = context.WithoutCancel(ctx)
	w.reach()
	if err := witness.Begin(); err != nil {
		return protocol.Snapshot{}, err
	}
	for _, phase := range []func() error{w.clear, w.place, w.unstage, w.syncFolders} {
		if err := phase(); err != nil {
			return protocol.Snapshot{}, err
		}
	}
	after, err := w.Repo.Snapshot(ctx)
	if err != nil {
		return after, err
	}
	done := w.plan.record
	done.After = after
	// An undo compares with this, so it too must survive `git gc`.
	if err := w.Repo.Pin(ctx, w.Run+"/saved/result", after); err != nil {
		return after, err
	}
	w.reach()
	if err := witness.End(ctx, after); err != nil {
		return after, err
	}
	w.reach()
	return after, w.write(done)
}

func (w *writer) reach() {
	if w.reached != nil {
		w.reached()
	}
}

// unignored lists the files that a restore brought into view without writing them.
func (r *Restorer) unignored(ctx context.Context, done record, after protocol.Snapshot) (paths []string, err error) {
	if done.Before.Tree == "" {
		return nil, nil
	}
	written := map[string]bool{}
	for _, s := range done.Steps {
		written[string(s.Path)] = true
	}
	differences, err := r.Repo.Differences(ctx, done.Before.Tree, after.Tree)
	for _, difference := range differences {
		if difference.From.Mode == filemode.Empty && !written[difference.Path] {
			paths = append(paths, difference.Path)
		}
	}
	return paths, err
}
