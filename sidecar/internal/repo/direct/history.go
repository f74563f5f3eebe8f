package direct

import (
	"github.com/go-git/go-git/v5/plumbing/object"

	"autodev/sidecar/internal/repo/gitcli"
)

// maxSteps is how far a walk goes. On a longer one git is the faster.
const maxSteps = 300

// named gives the commits of some revisions.
func (c checkout) named(names ...string) ([]*object.Commit, error) {
	if c.hasStandIns() {
		return nil, gitcli.ErrNeedsGit
	}
	found := make([]*object.Commit, len(names))
	for i, name := range names {
		hash, err := c.revision(name)
		if err != nil {
			return nil, err
		}
		if found[i], err = c.history.Commit(hash); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (c checkout) IsAncestor(commit, descendant string) (bool, error) {
	tips, base, err := c.meet(commit, descendant)
	return err == nil && base.Hash == tips[0].Hash, err
}

func (c checkout) MergeBase(one, other string) (string, error) {
	_, base, err := c.meet(one, other)
	if err != nil {
		return "", err
	}
	return base.Hash.String(), nil
}

func (c checkout) Line(base, tip string) (line []string, err error) {
	tips, end, err := c.meet(base, tip)
	if err != nil {
		return nil, err
	}
	for at := tips[1]; at.Hash != end.Hash; {
		if len(at.ParentHashes) != 1 || len(line) > maxSteps {
			return nil, gitcli.ErrNeedsGit
		}
		line = append(line, at.Hash.String())
		if at, err = c.history.Commit(at.ParentHashes[0]); err != nil {
			return nil, err
		}
	}
	return line, nil
}

// meet finds the commits of two revisions and their merge base, and fails unless there is just one.
func (c checkout) meet(one, other string) (tips []*object.Commit, base *object.Commit, err error) {
	if tips, err = c.named(one, other); err == nil {
		base, err = c.history.MergeBase(tips[0].Hash, tips[1].Hash, maxSteps)
	}
	return tips, base, err
}
