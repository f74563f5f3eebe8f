package repo

import (
	"context"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/copies"
	"autodev/sidecar/internal/repo/disk"
)

// keeper needs r.mu.
func (r *Repo) keeper() *copies.Keeper {
	if r.copier == nil {
		r.copier = &copies.Keeper{Root: r.Root(), Dir: disk.RealPathOr(r.options.Store), Store: r.private, Limits: copies.DefaultLimits()}
	}
	return r.copier
}

// copyUnheld copies what the snapshot just taken lacks. It needs r.mu.
func (r *Repo) copyUnheld(ctx context.Context) (tree string, err error) {
	if !r.options.Copies || !r.options.Checkpoints || r.options.Store == "" {
		return "", nil
	}
	return r.keeper().Copy(ctx, r.files.Unheld())
}

// pinCopies keeps a snapshot's copies as <run>/copies/<tree>, once for all its pins. name starts with the run.
func (r *Repo) pinCopies(name string, s protocol.Snapshot) error {
	if s.Copies == "" {
		return nil
	}
	run, _, _ := strings.Cut(name, "/")
	return r.privatePins().put(run+"/copies/"+s.Copies, protocol.Snapshot{Tree: s.Copies})
}

// Copies lists a snapshot's private copies by path.
func (r *Repo) Copies(s protocol.Snapshot) (map[string]copies.File, error) {
	return copies.Read(r.private, s.Copies)
}

// Uncopied names the ignored and left-out files that the last Snapshot could not copy.
func (r *Repo) Uncopied() []protocol.LeftOut {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.keeper().Skipped()
}

// ForeseeUncopied names those that are past the limits for copies. It writes nothing.
func (r *Repo) ForeseeUncopied(ctx context.Context) ([]protocol.LeftOut, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	tops, err := r.files.FindUnheld(ctx, false)
	if err != nil {
		return nil, err
	}
	return r.keeper().Uncopied(ctx, tops)
}
