package merge

import (
	"context"
	"fmt"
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

// place is the path of one worktree. Whoever holds its lock may use scratch, which is nil if none is known to be there.
type place struct {
	sync.Mutex
	path    string
	scratch *workspace.Scratch
}

// checkOut gives a worktree of commit. Call release even after an error.
func (w *worktrees) checkOut(ctx context.Context, target *workspace.Target, commit string) (_ workspace.Scratch, release func(), err error) {
	p := w.hold()
	if p.scratch != nil && p.scratch.Of(target) && p.scratch.Reset(ctx, commit) == nil {
		return *p.scratch, p.Unlock, nil
	}
	p.discard(ctx)
	scratch, err := target.Scratch(ctx, p.path, commit)
	p.scratch = &scratch
	return scratch, p.Unlock, err
}

// hold locks the first place that is free.
func (w *worktrees) hold() *place {
	w.mu.Lock()
	defer w.mu.Unlock()
	for i := 0; ; i++ {
		if i == len(w.places) {
			w.places = append(w.places, &place{path: w.path(i)})
		}
		if w.places[i].TryLock() {
			return w.places[i]
		}
	}
}

func (w *worktrees) path(i int) string {
	if i == 0 {
		return w.run.ScratchPath("merge")
	}
	return w.run.ScratchPath(fmt.Sprint("merge-", i+1))
}

// discardSpare removes those that no stage is using.
func (w *worktrees) discardSpare(ctx context.Context) {
	w.mu.Lock()
	places := w.places
	w.mu.Unlock()
	for _, p := range places {
		if p.TryLock() {
			p.discard(ctx)
			p.Unlock()
		}
	}
}

func (p *place) discard(ctx context.Context) {
	if p.scratch != nil {
		_ = p.scratch.Discard(ctx) // the next one there replaces what is left
	}
	p.scratch = nil
}
