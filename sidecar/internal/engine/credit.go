package engine

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
)

// maxPostChanges is how many changed files a work_done lists by name.
const maxPostChanges = 50

// measure keeps the snapshot of a post that is about to be stored, and fills in the work that it shows.
func (e *engine) measure(ctx context.Context, post *protocol.Post) error {
	// Credit is worked out while the checkpoint waits on the disk.
	var kept error
	var keeping sync.WaitGroup
	keeping.Go(func() { kept = e.checkpoint(ctx, post) })
	if post.Kind == protocol.WorkDone {
		post.Credit = e.grade(ctx, post.Snapshot)
	}
	if post.Credit.Earned() {
		e.listChanges(ctx, post)
	}
	keeping.Wait()
	return cmp.Or(kept, ctx.Err())
}

// grade is the credit that a checkout has earned since the last credited one.
func (e *engine) grade(ctx context.Context, now protocol.Snapshot) protocol.Credit {
	return e.state.Work.Grade(now, e.hasNewCommit(ctx, e.state.Work.Credited, now))
}

// hasNewCommit leaves the files to decide if the history cannot be read, as when
// the user has pruned a commit that the run stopped at. The caller checks ctx.
func (e *engine) hasNewCommit(ctx context.Context, since, now protocol.Snapshot) bool {
	found, err := e.repo.HasNewCommit(ctx, since, now)
	if err != nil && ctx.Err() == nil {
		e.Warn("Cannot tell whether there is a new commit, so credit goes by the files: %v", err)
	}
	return found
}

func (e *engine) listChanges(ctx context.Context, post *protocol.Post) {
	changes, err := e.repo.Changes(ctx, e.state.Work.Credited, post.Snapshot)
	if err != nil {
		// The checkout as the user or a check left it is no checkpoint, so `git gc` may prune it.
		changes, err = e.repo.Changes(ctx, e.state.Work.Kept, post.Snapshot)
	}
	if err != nil && ctx.Err() == nil {
		e.Warn("Cannot list the files that %s changed: %v", post.From, err)
	}
	post.Changes, post.Changed = changes[:min(len(changes), maxPostChanges)], len(changes)
}

// discountChanges keeps what the user or a check has changed since before from
// earning credit, and keeps what the team had earned until then.
func (e *engine) discountChanges(ctx context.Context, before, now protocol.Snapshot) error {
	if now.Tree == before.Tree && !e.hasNewCommit(ctx, before, now) {
		return ctx.Err()
	}
	carry := e.grade(ctx, before)
	if err := cmp.Or(ctx.Err(), e.save(ctx, before, now)); err != nil {
		return err
	}
	return e.ledger.Record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: now, Carry: carry}})
}

// discountUncovered keeps the files of inner repositories from earning credit
// only because the credited snapshot, as any of format 1, does not hold them.
func (e *engine) discountUncovered(ctx context.Context, now protocol.Snapshot) error {
	credited := e.state.Work.Credited
	all, _ := e.repo.Differences(ctx, credited.Tree, now.Tree) // none, if `git gc` has pruned it
	work := slices.DeleteFunc(slices.Clone(all), func(d repo.Difference) bool {
		isUnder := func(dir string) bool { return strings.HasPrefix(d.Path, dir+"/") }
		return d.From.IsLink() && !d.To.IsLink() || slices.ContainsFunc(e.state.LeftOut, isUnder)
	})
	if len(work) == len(all) {
		return ctx.Err()
	}
	earned := now
	if len(work) == 0 {
		earned.Tree = credited.Tree
	}
	return e.ledger.Record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: now, Carry: e.grade(ctx, earned)}})
}
