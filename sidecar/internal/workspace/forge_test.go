package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/forge/forgetest"
	"autodev/sidecar/internal/workspace"
)

func (l lead) remote() forge.Remote { return forge.Open(l.target, "run") }

// twoMachines are two clones of one bare remote.
func twoMachines(t *testing.T) (a, b lead, bare checkout) {
	a, bare, clone := newLead(t), checkout{t, t.TempDir()}, checkout{t, t.TempDir()}
	bare.git("clone", "-q", "--bare", a.dir, ".")
	a.git("remote", "add", "origin", bare.dir)
	clone.git("clone", "-q", "--no-local", bare.dir, ".")
	return a, openLead(clone), bare
}

func TestALaneIsRebuiltInAnotherCloneWithoutItsSecrets(t *testing.T) {
	a, b, bare := twoMachines(t)
	a.write(".env", "a's")
	b.write(".env", "b's")
	lane := a.launch("t", setUpWith(t, "deps", "made"))
	tip := lane.done("a", "committed\n")
	theirs := a.launch("u", workspace.Setup{}).done("a", "theirs\n")
	a.must(a.land(theirs))
	a.equal(lane.lane.BringIn(t.Context(), theirs) != nil, true)
	lane.write("new", "uncommitted", "server.key", "secret")
	a.must(os.Remove(filepath.Join(lane.dir, "b")))
	before := lane.git("status", "--porcelain")
	_, err := a.remote().Save(t.Context(), lane.lane, "t", 1, "", workspace.Screen{})
	a.must(err)
	a.equal(lane.git("status", "--porcelain"), before)
	a.equal(bare.git("ls-tree", "--name-only", "refs/autodev/run/shared/t/1"), ".gitignore\na\napp\nnew")

	moved := b.launch("t", workspace.Setup{})
	moved.write("stale", "from an earlier attempt")
	fetched, _, err := b.remote().Collect(t.Context(), "t")
	b.must(errors.Join(err, moved.lane.Rebuild(t.Context(), fetched, setUpWith(t, "deps", "made"))))
	b.equal(moved.git("rev-parse", "HEAD"), tip)
	b.equal(fmt.Sprint([]string{moved.read(".env"), moved.read("new"), moved.read("b"), moved.read("stale")}), "[b's uncommitted absent absent]")
	b.equal(b.git("show", b.git("for-each-ref", "--format=%(refname)", "refs/autodev/replaced")+":stale"), "from an earlier attempt")
	if _, _, err := moved.lane.Commit(t.Context(), "Too soon"); !errors.As(err, new(*workspace.ConflictError)) {
		t.Fatalf("got %v", err)
	}
	moved.write("a", "both\n")
	b.must(moved.lane.Rebuild(t.Context(), fetched, workspace.Setup{}))
	b.must(b.land(moved.done()))
	b.equal(b.read("a")+b.read("new")+b.read("deps"), "both\nuncommittedabsent")
}

func TestFilesInGitLFSTravelWithALaneAndWithTheTarget(t *testing.T) {
	a, b, _ := twoMachines(t)
	for _, clone := range []lead{a, b} {
		clone.git("lfs", "install", "--local", "--skip-repo")
		clone.git("remote", "set-url", "origin", "file://"+filepath.ToSlash(clone.git("remote", "get-url", "origin")))
	}
	tip := a.commit(".gitattributes", "*.bin filter=lfs -text\n", "old.bin", "the user's")
	a.must(a.remote().Publish(t.Context(), 1, tip, workspace.Screen{}))
	b.must(b.remote().Adopt(t.Context(), filepath.Join(t.TempDir(), "adopt")))
	b.equal(b.read("old.bin"), "the user's")

	lane := b.launch("t", workspace.Setup{})
	commit := lane.done("new.bin", "the lane's")
	_, err := b.remote().Save(t.Context(), lane.lane, "t", 1, "", workspace.Screen{})
	b.must(errors.Join(err, a.remote().Obtain(t.Context(), "t", commit)))
	a.must(a.land(commit))
	a.equal(a.read("new.bin"), "the lane's")
	a.equal(a.git("cat-file", "blob", "HEAD:new.bin")[:len("version")], "version")
}

func TestNoNewCredentialReachesTheRemoteUntilItIsAllowed(t *testing.T) {
	const token = "ghp" + "_Zq7Lm2Xv9Rt4Bn8Kc3Wd6Hy1Pf5Gs0Ja7Ue2"
	a, _, bare := twoMachines(t)
	a.must(a.remote().Publish(t.Context(), 1, a.git("rev-parse", "HEAD"), workspace.Screen{}))
	lane := a.launch("t", workspace.Setup{})
	lane.write("a", token)
	_, err := a.remote().Save(t.Context(), lane.lane, "t", 1, "", workspace.Screen{})
	a.refuses(err, `"a", not committed yet (github-pat)`)

	added := a.commit("b", token)
	tip := a.commit("b", "gone")
	err = a.remote().Publish(t.Context(), 1, tip, workspace.Screen{})
	a.refuses(err, `"b" in commit `+added[:7])
	a.equal(bare.git("log", "--all", "--format=%h", "-S", token), "")
	a.must(a.remote().Publish(t.Context(), 1, tip, workspace.Screen{Allowed: []string{a.git("rev-parse", added+":b")}}))
}

func TestAnOldLeadLandsNothing(t *testing.T) {
	a, b, bare := twoMachines(t)
	old, next := a.remote(), b.remote()
	landed := a.commit("a", "two\n")
	a.must(errors.Join(old.Claim(t.Context(), 1), old.PushFenced(t.Context(), 1, "main", landed)))
	b.must(errors.Join(next.Claim(t.Context(), 2), next.Claim(t.Context(), 2)))
	a.equal(errors.Is(old.PushFenced(t.Context(), 1, "main", a.commit("a", "late\n")), forge.ErrFenced), true)
	a.equal(errors.Is(old.Claim(t.Context(), 1), forge.ErrFenced), true)
	if err := next.PushFenced(t.Context(), 2, "main", b.commit("b", "behind\n")); err == nil || errors.Is(err, forge.ErrFenced) {
		t.Fatalf("a push that would drop commits: %v", err)
	}
	tip, _ := next.FetchBranch(t.Context(), "main")
	a.equal(tip+bare.git("rev-parse", "main"), landed+landed)
}

func TestALeadThatFreezesInMidPushLandsNothing(t *testing.T) {
	a, b, bare := twoMachines(t)
	old, ref := a.remote(), "refs/autodev/run/epoch"
	a.must(old.Claim(t.Context(), 1))
	first := bare.git("rev-parse", ref)
	b.must(b.remote().Claim(t.Context(), 2))
	// The second claim is held back until the remote has shown the old lead its refs.
	bare.write("hooks/pre-receive", "#!/bin/sh\nunset GIT_QUARANTINE_PATH\ngit update-ref "+ref+" "+bare.git("rev-parse", ref)+"\n")
	bare.must(os.Chmod(filepath.Join(bare.dir, "hooks/pre-receive"), 0o700))
	bare.git("update-ref", ref, first)
	before := bare.git("rev-parse", "main")
	a.equal(errors.Is(old.PushFenced(t.Context(), 1, "main", a.commit("a", "late\n")), forge.ErrFenced), true)
	a.equal(bare.git("rev-parse", "main"), before)
}

func TestAPullRequestIsOpenedOnce(t *testing.T) {
	l, site := newLead(t), forgetest.Start(t)
	site.Create("me/shop", "")
	for _, variable := range site.Env() {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	commit := l.launch("t", workspace.Setup{}).done("a", "two\n")
	l.git("push", "-q", site.Dir("me/shop"), "main", commit+":refs/heads/autodev/t")
	l.git("remote", "add", "upstream", site.URL+"/them/shop")
	l.git("remote", "add", "origin", strings.Replace(site.URL, "//", "//me:password@", 1)+"/me/shop.git")
	for range 2 {
		url, err := l.remote().OpenPullRequest(t.Context(), "autodev/t", "--web $HOME", "Why")
		l.must(err)
		l.equal(url, site.URL+"/me/shop/pull/1")
	}
	opened := site.Item("me/shop", 1)
	l.equal(opened.Title+"|"+opened.Body+"|"+opened.Base, "--web $HOME|Why|main")
	site.End("me/shop", 1, "merged")
	pull, err := forge.PullAt(t.Context(), site.URL+"/me/shop/pull/1")
	l.must(err)
	l.equal(pull.Merged, true)
	_, err = forge.PullAt(t.Context(), site.URL+"/me/shop/pull/2")
	l.equal(fmt.Sprint(err), "read the pull request me/shop#2: refused with 404: Not Found")
}
