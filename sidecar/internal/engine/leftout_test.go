package engine_test

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
)

func TestWorkThatLooksLikeASecretDoesNotGoMissingInSilence(t *testing.T) {
	s := newScene(t, "")
	s.write(".npmrc", "//r.io/:_authToken=the-users\n")
	s.play(protocol.Completed,
		builder(func(a *actor) {
			a.sh("echo //r.io/:_authToken=made-up | tee login_test.js >other.txt")
			a.refused("post", args{"kind": "done", "text": "Done."}, `"login_test.js" looks like a secret`)
			a.sh("git add login_test.js")
			a.refused("post", args{"kind": "done", "text": "Done."}, `"other.txt" looks like a secret`)
			a.post("done", "")
		}),
		audit(accepts))
	done := s.thread()[0].Text
	s.has(done, "left these files out", "other.txt")
	s.lacks(done, "login_test.js")
	s.lacks(done, ".npmrc")
}

const submodule = `git init -q sub && echo one > sub/a && git -C sub add a && git -C sub -c user.name=Dev -c user.email=dev@example.invalid commit -qm one &&
	git submodule add -q ./sub sub && git commit -qm sub`

func TestEditsInAnInnerRepositoryAreWork(t *testing.T) {
	s := newScene(t, "")
	s.sh(submodule)
	s.play(protocol.AwaitingUser,
		builder(earns("files", "echo two > sub/a")),
		builder(earns("files", "git init -q web && echo new > web/b")),
		builder(asks))
	for i, path := range []string{"sub/a", "web/b"} {
		if post := s.thread()[i]; !post.Checkpoint || post.Changed != 1 || post.Changes[0].Path != path {
			t.Errorf("the edit of %s was recorded as %+v", path, post)
		}
	}
}

func TestFilesThatAnOlderSnapshotLackedEarnNothing(t *testing.T) {
	s := newScene(t, "")
	s.sh(submodule)
	s.play(protocol.AwaitingUser, builder(asks))
	// As format 1 leaves a run that died: the submodule is only a commit, and nothing says how the checkout was left.
	l, err := ledger.Open(s.Run)
	s.must(err)
	old := protocol.Snapshot{Head: l.State.Work.Left.Head, Tree: s.sh("git ls-tree HEAD | grep -v autodev | git mktree")[:40]}
	l.State.Work.Earlier, l.State.Work.Unclaimed = "", ""
	s.must(l.Record(protocol.Entry{Rebase: &protocol.Rebase{Snapshot: old}}))
	s.must(l.Close())
	s.send("go on")
	s.play(protocol.AwaitingUser, builder(earns("none", "")), reviewer(posts("handoff", "builder")), builder(earns("files", "echo two > sub/a")), builder(asks))
}
