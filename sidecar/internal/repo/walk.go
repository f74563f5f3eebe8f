package repo

import (
	"context"
	"errors"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const (
	// walkLimit bounds the commits read, however far apart two heads are.
	walkLimit = 10_000
	// skewAllowance is how far a walk goes on once it seems done, in case a
	// commit is dated before its parent.
	skewAllowance = 5
)

func (c classic) projectAt(_ context.Context, commit string) (string, error) {
	tree, err := newForest(c.objects).projectAt(commit, c.prefix)
	return hashText(tree), err
}

// projectAt drafts what a commit holds in the project's folder, less .autodev/.
func (f forest) projectAt(commit, prefix string) (plumbing.Hash, error) {
	hash, err := parseHash(commit)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	tree, err := f.treeOf(hash)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	project, err := f.lookup(tree, prefix)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return f.graft(subtree(project), []string{ownFolder}, plumbing.ZeroHash)
}

func (c classic) commitsBetween(ctx context.Context, old []string, tip string) ([]logged, error) {
	var hashes []plumbing.Hash
	for _, commit := range old {
		hashes = append(hashes, plumbing.NewHash(commit))
	}
	commits, err := c.walkBetween(ctx, hashes, plumbing.NewHash(tip))
	var found []logged
	for _, commit := range commits {
		found = append(found, logged{commit.Hash.String(), hashText(firstParent(commit)), isBaseline(commit.Committer.Email, commit.Message)})
	}
	return found, err
}

func firstParent(commit *object.Commit) plumbing.Hash {
	if len(commit.ParentHashes) == 0 {
		return plumbing.ZeroHash
	}
	return commit.ParentHashes[0]
}

// walkBetween lists the commits that tip has and all of old lack. Like
// `git rev-list`, it walks newest first and stops where the histories meet.
func (r *Repo) walkBetween(ctx context.Context, old []plumbing.Hash, tip plumbing.Hash) ([]*object.Commit, error) {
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
