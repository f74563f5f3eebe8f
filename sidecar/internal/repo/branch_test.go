package repo

import (
	"strings"
	"testing"

	"autodev/sidecar/internal/repo/refs"
)

func TestBranchesAreThoseThatGitLists(t *testing.T) {
	t.Parallel()
	p := newProject(t, `git branch packed; git branch both; git tag tag; git pack-refs --all; git branch a/loose
		git rev-parse HEAD | tee .git/refs/heads/both >.git/refs/heads/held.lock; git symbolic-ref refs/heads/dangling refs/heads/none`)
	branches, err := p.open().Branches(t.Context())
	p.OK(err)
	p.Equal("branches", strings.Join(branches, "\n"), p.Sh("git for-each-ref --format='%(refname:lstrip=2)' refs/heads/ 2>/dev/null"))
}

func TestUnpackingWritesOnlyAHashAndThroughNoLink(t *testing.T) {
	t.Parallel()
	p := newProject(t, `git branch plain/a; git branch linked/a; git pack-refs --all; rm -rf .git/refs/heads/*
		mkdir elsewhere; ln -s "$PWD/elsewhere" .git/refs/heads/linked`)
	dir, head := p.open().dir, p.Sh("git rev-parse HEAD")
	p.Sh("echo 'some text refs/heads/text' >>.git/packed-refs")
	for branch, want := range map[string]string{"plain/a": head, "linked/a": "", "text": ""} {
		err := refs.Unpack(t.Context(), dir, "refs/heads/"+branch)
		p.Equal(branch, p.Sh("cat .git/refs/heads/"+branch+" 2>/dev/null || true"), want)
		p.Equal(branch+" is refused", err != nil, want == "")
	}
}
