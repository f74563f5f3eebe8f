package merge

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// worktrees are where merged results are checked. One that a stage has left is cleaned
// for the next, which writes only the files that differ.
type worktrees struct {
	run runs.Run

	mu sync.Mutex
	// places only grows, to as many as were ever in use at once.
	places []*place
}

// place is the path of one worktree. Its holder may use scratch, which is nil if none is known to be there.
type place struct {
	path    string
	held    bool
	scratch *workspace.Scratch
}

// checkOut gives a worktree of commit. Call release even after an error.
func (w *worktrees) checkOut(ctx context.Context, target *workspace.Target, commit string) (_ workspace.Scratch, release func(), err error) {
	p := w.hold()
	release = func() { w.release(p) }
	if p.scratch != nil && p.scratch.Of(target) && p.scratch.Reset(ctx, commit) == nil {
		return *p.scratch, release, nil
	}
	p.discard(ctx)
	scratch, err := target.Scratch(ctx, p.path, commit)
	p.scratch = &scratch
	return scratch, release, err
}

func (w *worktrees) hold() *place {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.places, func(p *place) bool { return !p.held })
	if i < 0 {
		i = len(w.places)
		w.places = append(w.places, &place{path: w.path(i)})
	}
	w.places[i].held = true
	return w.places[i]
}

func (w *worktrees) path(i int) string {
	if i == 0 {
		return w.run.ScratchPath("merge")
	}
	return w.run.ScratchPath(fmt.Sprint("merge-", i+1))
}

func (w *worktrees) release(p *place) {
	w.mu.Lock()
	defer w.mu.Unlock()
	p.held = false
}

// discardSpare removes those that no stage is using.
func (w *worktrees) discardSpare(ctx context.Context) {
	for p := w.holdSpare(); p != nil; p = w.holdSpare() {
		p.discard(ctx)
		w.release(p)
	}
}

func (w *worktrees) holdSpare() *place {
	w.mu.Lock()
	defer w.mu.Unlock()
	i := slices.IndexFunc(w.places, func(p *place) bool { return !p.held && p.scratch != nil })
	if i < 0 {
		return nil
	}
	w.places[i].held = true
	return w.places[i]
}

func (p *place) discard(ctx context.Context) {
	if p.scratch != nil {
		_ = p.scratch.Discard(ctx) // the next one there replaces what is left
	}
	p.scratch = nil
}
