package repo

import (
	"path/filepath"
	"testing"
)

func TestOnlyANewCommitThatChangesTheProjectCounts(t *testing.T) {
	const work, side = "echo work >>src/a.txt; commit work;", "git checkout -qb side; echo side >src/b.txt; commit side; git checkout -q main;"
	for _, c := range []struct {
		name, before, turn string
		want               bool
	}{
		{"a commit", "", work, true},
		{"a commit, then an empty one", "", work + "commit empty", true},
		{"a commit on a new branch", "", "git checkout -qb new;" + work, true},
		{"a commit on an old branch", side, "git checkout -q side;" + work, true},
		{"a commit, then a stash", "", work + "echo x >>src/a.txt; git stash -q", true},
		{"a commit with no reflog", "", work + "rm -r .git/logs", true},
		{"a commit with an old date", "", "export GIT_COMMITTER_DATE=2001-01-01T00:00:00Z;" + work, true},
		{"the first commit", "git checkout -q --orphan new", "commit first", true},
		{"an amend with changes", work, "echo more >>src/a.txt; git commit -qa --amend --no-edit", true},
		{"a merge", side + work, "git merge -q --no-edit side", true},
		{"a fast-forward", side, "git merge -q side", true},
		{"nothing", "", "", false},
		{"an uncommitted change", "", "echo x >>src/a.txt", false},
		{"an empty commit", "", "commit empty", false},
		{"an amended message", work, "git commit -q --amend -m reworded", false},
		{"a reset", work, "git reset -q --hard HEAD^", false},
		{"a reset with no reflog", work + work, "git reset -q --hard HEAD^; rm -r .git/logs", false},
		{"a switch to an old branch", side, "git checkout -q side", false},
		{"a switch, then an empty commit", side, "git checkout -q side; commit empty", false},
		{"a commit outside the project", "", "echo x >>README.md; commit outside", false},
		{"a commit of .autodev", "", "mkdir src/.autodev; echo m >src/.autodev/memory.md; commit memory", false},
		{"a head that is gone", work, "git reset -q --hard HEAD^; git reflog expire --expire=now --all; rm .git/ORIG_HEAD; git gc -q --prune=now", false},
	} {
		for _, format := range []string{"sha1", "sha256"} {
			t.Run(c.name+"/"+format, func(t *testing.T) {
				if format != "sha1" {
					skipShort(t)
				}
				t.Parallel()
				top := newProjectIn(t, format, c.before)
				p := projectAt(t, top.Dir+"/src")
				r := p.open()
				since := p.snapshot(r)
				top.Sh(c.turn)
				p.Equal("new commit", p.hasNewCommit(r, since, p.snapshot(r)), c.want)
			})
		}
	}
}

func TestABaselineIsNoNewCommitButWorkAmendedIntoItIs(t *testing.T) {
	p := newProject(t, "echo new >new.txt")
	r := p.open()
	since := p.snapshot(r)
	p.baseline(r)
	got, err := r.HasNewCommit(t.Context(), since, p.snapshot(r))
	p.OK(err)
	p.Equal("baseline", got, false)
	p.Sh("echo more >>new.txt; git commit -qa --amend --no-edit")
	got, err = r.HasNewCommit(t.Context(), since, p.snapshot(r))
	p.OK(err)
	p.Equal("amended", got, true)
}

func TestOldHistoryIsNotRead(t *testing.T) {
	// Commits of one second have no order, so a walk, like git's, has to read them all.
	p := newProject(t, `for i in $(seq 20); do GIT_COMMITTER_DATE="@$((1000000000 + i)) +0000" commit $i; done`)
	r := p.open()
	since := p.snapshot(r)
	root := filepath.Join(p.Dir, ".git", "objects", p.Sh("git rev-list --max-parents=0 HEAD | sed 's|..|&/|'"))
	p.Sh("echo work >README.md; commit work; rm -f " + root + "; echo damaged >" + root)
	got, err := r.HasNewCommit(t.Context(), since, p.snapshot(r))
	p.OK(err)
	p.Equal("new commit", got, true)
}
