package engine

import (
	"context"
	"fmt"

	"autodev/shared/protocol"
)

// maxPostChanges is how many changed files a work_done lists by name.
const maxPostChanges = 50

func (e *engine) snapshot(ctx context.Context) (protocol.Snapshot, error) {
	snapshot, err := e.repo.Snapshot(ctx)
	if err != nil {
		return snapshot, fmt.Errorf("read the checkout: %w", err)
	}
	snapshot.Unfinished = e.repo.Unfinished()
	return snapshot, nil
}

// grade is the credit that a checkout has earned since the last credited one.
func (e *engine) grade(ctx context.Context, now protocol.Snapshot) (protocol.Credit, error) {
	newCommit, err := e.repo.HasNewCommit(ctx, e.state.Work.Credited, now)
	return e.state.Work.Grade(now, newCommit), err
}

// measure fills in what the repository shows of a post that is about to be stored.
func (e *engine) measure(ctx context.Context, post *protocol.Post) (err error) {
	if post.Snapshot, err = e.snapshot(ctx); err != nil || post.Kind != protocol.WorkDone {
		return err
	}
	if post.Credit, err = e.grade(ctx, post.Snapshot); err != nil || !post.Credit.Earned() {
		return err
	}
	changes, err := e.repo.Changes(ctx, e.state.Work.Credited, post.Snapshot)
	if err != nil {
		e.warn("Cannot list the files that %s changed: %v", post.From, err)
	}
	post.Changes, post.Changed = changes[:min(len(changes), maxPostChanges)], len(changes)
	return e.repo.Keep(ctx, e.state.Begin.Run, e.state.Seq+1, post.Snapshot)
}

// discountChangesSince keeps what the user or a check has changed since before
// from earning credit, and keeps what the team had earned until then.
func (e *engine) discountChangesSince(ctx context.Context, before protocol.Snapshot) error {
	now, err := e.snapshot(ctx)
	if err != nil {
		return err
	}
	committed, err := e.repo.HasNewCommit(ctx, before, now)
	if err != nil || (now.Tree == before.Tree && !committed) {
		return err
	}
	carry, err := e.grade(ctx, before)
	if err != nil {
		return err
	}
	return e.ledger.Record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: now, Carry: carry}})
}
