package direct

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/repo/gitcli"
)

// maxSteps is how far a walk goes. On a longer one git is the faster.
const maxSteps = 300

// node is a commit's place in the history.
type node struct {
	hash, tree plumbing.Hash
	parents    []plumbing.Hash
	time       int64
}

func (r *repository) node(hash plumbing.Hash) (*node, error) {
	if known, ok := r.commits.Load(hash); ok {
		return known.(*node), nil
	}
	commit, err := r.store.ReadCommit(hash)
	if err != nil {
		return nil, err
	}
	found := &node{hash, commit.TreeHash, commit.ParentHashes, commit.Committer.When.Unix()}
	r.commits.Store(hash, found)
	return found, nil
}

// named gives the commits of some revisions.
func (c checkout) named(names ...string) ([]*node, error) {
	if c.hasStandIns() {
		return nil, gitcli.ErrNeedsGit
	}
	found := make([]*node, len(names))
	for i, name := range names {
		hash, err := c.revision(name)
		if err != nil {
			return nil, err
		}
		if found[i], err = c.node(hash); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (c checkout) IsAncestor(commit, descendant string) (bool, error) {
	tips, base, err := c.meet(commit, descendant)
	return err == nil && base.hash == tips[0].hash, err
}

func (c checkout) MergeBase(one, other string) (string, error) {
	_, base, err := c.meet(one, other)
	if err != nil {
		return "", err
	}
	return base.hash.String(), nil
}

func (c checkout) Line(base, tip string) (line []string, err error) {
	tips, end, err := c.meet(base, tip)
	if err != nil {
		return nil, err
	}
	for at := tips[1]; at.hash != end.hash; {
		if len(at.parents) != 1 || len(line) > maxSteps {
			return nil, gitcli.ErrNeedsGit
		}
		line = append(line, at.hash.String())
		if at, err = c.node(at.parents[0]); err != nil {
			return nil, err
		}
	}
	return line, nil
}

// The marks that meet leaves on a commit.
const (
	fromOne = 1 << iota
	fromOther
	// behind is for the ancestors of a commit that has both of the others.
	behind
)

// meet finds the commits of two revisions and their merge base, and fails unless there is just one.
// It walks as git does: the commits' times choose the order, and cannot make it wrong.
func (c checkout) meet(one, other string) (tips []*node, base *node, err error) {
	if tips, err = c.named(one, other); err != nil {
		return nil, nil, err
	}
	marks := map[plumbing.Hash]int{tips[0].hash: fromOne}
	marks[tips[1].hash] |= fromOther
	isOpen := func(n *node) bool { return marks[n.hash]&behind == 0 }
	bases := map[plumbing.Hash]*node{}
	for queue, steps := slices.Clone(tips), 0; slices.ContainsFunc(queue, isOpen); steps++ {
		if steps > maxSteps {
			return nil, nil, gitcli.ErrNeedsGit
		}
		slices.SortStableFunc(queue, func(a, b *node) int { return cmp.Compare(b.time, a.time) })
		newest, mark := queue[0], marks[queue[0].hash]
		if queue = queue[1:]; mark == fromOne|fromOther {
			bases[newest.hash], mark = newest, mark|behind
		}
		for _, hash := range newest.parents {
			if marks[hash]&mark == mark {
				continue
			}
			parent, err := c.node(hash)
			if err != nil {
				return nil, nil, err
			}
			marks[hash], queue = marks[hash]|mark, append(queue, parent)
		}
	}
	best := slices.DeleteFunc(slices.Collect(maps.Values(bases)), func(n *node) bool { return !isOpen(n) })
	if len(best) != 1 {
		return nil, nil, gitcli.ErrNeedsGit
	}
	return tips, best[0], nil
}
