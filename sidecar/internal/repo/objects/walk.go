package objects

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const (
	// WalkLimit bounds the commits read, however far apart two heads are.
	WalkLimit = 10_000
	// skewAllowance is how far a walk goes on once it seems done, in case a
	// commit is dated before its parent.
	skewAllowance = 5
)

// CommitsBetween lists the commits that tip has and all of old lack. Like
// `git rev-list`, it walks newest first and stops where the histories meet.
func (s *Store) CommitsBetween(ctx context.Context, old []string, tip string) ([]*object.Commit, error) {
	w := walk{store: s, isOld: map[plumbing.Hash]bool{}}
	var hashes []plumbing.Hash
	for _, commit := range old {
		hashes = append(hashes, plumbing.NewHash(commit))
	}
	if err := errors.Join(w.push(true, hashes...), w.push(false, plumbing.NewHash(tip))); err != nil {
		return nil, err
	}
	var found []*object.Commit
	for steps, spare := 0, skewAllowance; len(w.queue) > 0 && steps < WalkLimit && spare > 0; steps++ {
		if !slices.ContainsFunc(w.queue, func(c *object.Commit) bool { return !w.isOld[c.Hash] }) {
			spare--
		}
		commit := w.pop()
		found = append(found, commit)
		if err := errors.Join(ctx.Err(), w.push(w.isOld[commit.Hash], commit.ParentHashes...)); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(found, func(c *object.Commit) bool { return w.isOld[c.Hash] }), nil
}

type walk struct {
	store *Store
	isOld map[plumbing.Hash]bool // of every commit seen
	queue []*object.Commit
}

// push queues commits not seen before, and again those that turn out to be old.
func (w *walk) push(old bool, hashes ...plumbing.Hash) error {
	for _, hash := range hashes {
		if wasOld, seen := w.isOld[hash]; hash.IsZero() || seen && (wasOld || !old) {
			continue
		}
		w.isOld[hash] = old
		commit, err := w.store.ReadCommit(hash)
		if err == nil {
			w.queue = append(w.queue, commit)
		} else if UnlessMissing(err) != nil {
			return err
		}
	}
	return nil
}

// pop takes the newest commit, and of two from the same second an old one.
func (w *walk) pop() *object.Commit {
	best := 0
	for i, commit := range w.queue {
		order := commit.Committer.When.Compare(w.queue[best].Committer.When)
		if order > 0 || order == 0 && w.isOld[commit.Hash] {
			best = i
		}
	}
	commit := w.queue[best]
	w.queue = slices.Delete(w.queue, best, best+1)
	return commit
}
