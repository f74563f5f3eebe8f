package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/shared/protocol"
)

const (
	// walkLimit bounds the commits read, however far apart two heads are.
	walkLimit = 10_000
	// skewAllowance is how far a walk goes on once it seems done, in case a
	// commit is dated before its parent.
	skewAllowance = 5
)

// HasNewCommit reports whether now.Head has a commit that since.Head lacks,
// which changes the project's folder (less .autodev/) and is not a baseline.
//
// Commits that HEAD reached by a checkout or a reset are not new, and none
// counts if together they leave the folder as it was: a reworded commit is no
// work. If since.Head is gone nothing can be shown to be new.
func (r *Repo) HasNewCommit(ctx context.Context, since, now protocol.Snapshot) (bool, error) {
	if now.Head == "" || now.Head == since.Head {
		return false, nil
	}
	return r.format.hasNewCommit(ctx, since.Head, now.Head)
}

func (c classic) hasNewCommit(ctx context.Context, since, now string) (bool, error) {
	from, fromErr := parseHash(since)
	to, toErr := parseHash(now)
	if err := errors.Join(fromErr, toErr); err != nil {
		return false, err
	}
	before, err := c.projectAt(from)
	if err != nil {
		return false, unlessMissing(err)
	}
	if after, err := c.projectAt(to); err != nil || after == before {
		return false, err
	}
	moves, err := c.recentMoves()
	if err != nil {
		return false, err
	}
	commits, err := c.commitsBetween(ctx, append(visitedTips(moves, from), from), to)
	if err != nil {
		return false, err
	}
	for _, commit := range commits {
		if work, err := c.isWork(commit, before); work || err != nil {
			return work, err
		}
	}
	return false, nil
}

// isWork reports whether a commit changes the project from both its first
// parent and what it was before. One at the edge of a shallow clone does not.
func (r *Repo) isWork(commit *object.Commit, before plumbing.Hash) (bool, error) {
	project, err := r.projectAt(commit.Hash)
	if err != nil || project == before || isBaseline(commit) {
		return false, unlessMissing(err)
	}
	parent, err := r.projectAt(firstParent(commit))
	return err == nil && parent != project, unlessMissing(err)
}

func unlessMissing(err error) error {
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return nil
	}
	return err
}

func firstParent(commit *object.Commit) plumbing.Hash {
	if len(commit.ParentHashes) == 0 {
		return plumbing.ZeroHash
	}
	return commit.ParentHashes[0]
}

// projectAt identifies what a commit holds in the project's folder, less .autodev/.
func (r *Repo) projectAt(commit plumbing.Hash) (plumbing.Hash, error) {
	trees := newForest(r.objects)
	tree, err := trees.treeOf(commit)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	project, err := trees.lookup(tree, r.prefix)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return trees.graft(subtree(project), []string{ownFolder}, plumbing.ZeroHash)
}

// visitedTips lists the commits that HEAD has merely gone to, and not made,
// since it last left from.
func visitedTips(moves []move, from plumbing.Hash) []plumbing.Hash {
	start := len(moves)
	for i, m := range moves {
		if m.from == from && m.to != from {
			start = i
		}
	}
	var tips []plumbing.Hash
	made := map[plumbing.Hash]bool{}
	for _, m := range moves[start:] {
		if !m.makesNoCommit() {
			made[m.to] = true
		} else if !made[m.to] {
			tips = append(tips, m.to)
		}
	}
	return tips
}

// commitsBetween lists the commits that tip has and all of old lack. Like
// `git rev-list`, it walks newest first and stops where the histories meet.
func (r *Repo) commitsBetween(ctx context.Context, old []plumbing.Hash, tip plumbing.Hash) ([]*object.Commit, error) {
	w := walk{objects: r.objects, isOld: map[plumbing.Hash]bool{}}
	if err := errors.Join(w.push(true, old...), w.push(false, tip)); err != nil {
		return nil, err
	}
	var found []*object.Commit
	for steps, spare := 0, skewAllowance; len(w.queue) > 0 && steps < walkLimit && spare > 0; steps++ {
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
	objects *objectStore
	isOld   map[plumbing.Hash]bool // of every commit seen
	queue   []*object.Commit
}

// push queues commits not seen before, and again those that turn out to be old.
func (w *walk) push(old bool, hashes ...plumbing.Hash) error {
	for _, hash := range hashes {
		if wasOld, seen := w.isOld[hash]; hash.IsZero() || seen && (wasOld || !old) {
			continue
		}
		w.isOld[hash] = old
		commit, err := w.objects.readCommit(hash)
		if err == nil {
			w.queue = append(w.queue, commit)
		} else if unlessMissing(err) != nil {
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
