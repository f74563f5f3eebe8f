package repo

import (
	"strings"
	"testing"
)

func TestBranchesAreThoseThatGitLists(t *testing.T) {
	t.Parallel()
	p := newProject(t, `git branch packed; git branch both; git tag tag; git pack-refs --all; git branch a/loose
		git rev-parse HEAD | tee .git/refs/heads/both >.git/refs/heads/held.lock; git symbolic-ref refs/heads/dangling refs/heads/none`)
	branches, err := p.open().Branches(t.Context())
	p.OK(err)
	p.Equal("branches", strings.Join(branches, "\n"), p.Sh("git for-each-ref --format='%(refname:lstrip=2)' refs/heads/ 2>/dev/null"))
}
