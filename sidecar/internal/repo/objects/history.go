package objects

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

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

// History keeps each commit that it has read, as one walk takes much the same way as the last.
// It is safe for concurrent use.
type History struct {
	Store   *Store
	commits sync.Map
}

// Commit returns what the caller must not change.
func (h *History) Commit(hash plumbing.Hash) (*object.Commit, error) {
	if known, ok := h.commits.Load(hash); ok {
		return known.(*object.Commit), nil
	}
	commit, err := h.Store.ReadCommit(hash)
	if err == nil {
		h.commits.Store(hash, commit)
	}
	return commit, err
}

// Between lists the commits that tip has and all of old lack, as `git rev-list` does. It passes over those that are missing.
func (h *History) Between(ctx context.Context, old []string, tip string) ([]*object.Commit, error) {
	w := walk{History: h, marks: map[plumbing.Hash]int{}, skipsMissing: true}
	var hashes []plumbing.Hash
	for _, commit := range old {
		hashes = append(hashes, plumbing.NewHash(commit))
	}
	if err := errors.Join(w.push(fromOne|behind, hashes...), w.push(fromOne, plumbing.NewHash(tip))); err != nil {
		return nil, err
	}
	var found []*object.Commit
	for spare := skewAllowance; len(w.queue) > 0 && len(found) < WalkLimit && spare > 0; {
		if w.isDone() {
			spare--
		}
		commit, marks := w.pop()
		found = append(found, commit)
		if err := errors.Join(ctx.Err(), w.push(marks, commit.ParentHashes...)); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(found, w.isBehind), nil
}

// MergeBase fails unless it finds just one, within so many steps. The commits' times choose
// the order of the walk, and cannot make it wrong.
func (h *History) MergeBase(one, other plumbing.Hash, steps int) (*object.Commit, error) {
	w := walk{History: h, marks: map[plumbing.Hash]int{}}
	bases := map[plumbing.Hash]*object.Commit{}
	err := errors.Join(w.push(fromOne, one), w.push(fromOther, other))
	for ; err == nil && !w.isDone() && steps >= 0; steps-- {
		commit, marks := w.pop()
		if marks == fromOne|fromOther {
			bases[commit.Hash], marks = commit, marks|behind
		}
		err = w.push(marks, commit.ParentHashes...)
	}
	best := slices.DeleteFunc(slices.Collect(maps.Values(bases)), w.isBehind)
	if err != nil || !w.isDone() || len(best) != 1 {
		return nil, cmp.Or(err, errors.New("no single merge base was found"))
	}
	return best[0], nil
}

// The marks that a walk hands down from each commit to its parents.
const (
	fromOne = 1 << iota
	fromOther
	// behind is for the commits that are too old to be an answer.
	behind
)

// walk goes through commits newest first, as git does.
type walk struct {
	*History
	skipsMissing bool
	marks        map[plumbing.Hash]int
	queue        []*object.Commit
}

func (w *walk) isBehind(commit *object.Commit) bool { return w.marks[commit.Hash]&behind != 0 }

func (w *walk) isDone() bool {
	return !slices.ContainsFunc(w.queue, func(commit *object.Commit) bool { return !w.isBehind(commit) })
}

// push marks commits, and queues those to which that is news.
func (w *walk) push(marks int, hashes ...plumbing.Hash) error {
	for _, hash := range hashes {
		if w.marks[hash]&marks == marks {
			continue
		}
		w.marks[hash] |= marks
		if commit, err := w.Commit(hash); err == nil {
			w.queue = append(w.queue, commit)
		} else if !w.skipsMissing || !errors.Is(err, ErrMissing) {
			return err
		}
	}
	return nil
}

// pop takes the newest commit, and of two from the same second one that is behind.
func (w *walk) pop() (commit *object.Commit, marks int) {
	commit = slices.MaxFunc(w.queue, func(a, b *object.Commit) int {
		return cmp.Or(a.Committer.When.Compare(b.Committer.When), w.marks[a.Hash]&behind-w.marks[b.Hash]&behind)
	})
	w.queue = slices.DeleteFunc(w.queue, func(queued *object.Commit) bool { return queued.Hash == commit.Hash })
	return commit, w.marks[commit.Hash]
}
