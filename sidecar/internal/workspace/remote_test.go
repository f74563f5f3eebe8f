package workspace

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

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
	theirs := a.launch("u", Setup{}).done("a", "theirs\n")
	a.must(a.land(theirs))
	a.equal(lane.lane.BringIn(t.Context(), theirs) != nil, true)
	lane.write("new", "uncommitted", "server.key", "secret")
	a.must(os.Remove(filepath.Join(lane.dir, "b")))
	before := lane.git("status", "--porcelain")
	checkpoint, err := lane.lane.Checkpoint(t.Context())
	a.must(errors.Join(err, a.target.Remote("origin", "run").Share(t.Context(), "t/1", checkpoint)))
	a.equal(lane.git("status", "--porcelain"), before)
	a.equal(bare.git("ls-tree", "--name-only", "refs/autodev/run/shared/t/1"), ".gitignore\na\napp\nnew")

	moved := b.launch("t", Setup{})
	moved.write("stale", "from an earlier attempt")
	fetched, err := b.target.Remote("origin", "run").Fetch(t.Context(), "t/1")
	b.must(errors.Join(err, moved.lane.Rebuild(t.Context(), fetched, setUpWith(t, "deps", "made"))))
	b.equal(moved.git("rev-parse", "HEAD"), tip)
	b.equal(fmt.Sprint([]string{moved.read(".env"), moved.read("new"), moved.read("b"), moved.read("stale")}), "[b's uncommitted absent absent]")
	b.equal(b.git("show", b.git("for-each-ref", "--format=%(refname)", "refs/autodev/replaced")+":stale"), "from an earlier attempt")
	if _, _, err := moved.lane.Commit(t.Context(), "Too soon"); !errors.As(err, new(*ConflictError)) {
		t.Fatalf("got %v", err)
	}
	moved.write("a", "both\n")
	b.must(moved.lane.Rebuild(t.Context(), fetched, Setup{}))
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
	a.must(a.target.SharedCode("run").Publish(t.Context(), 1, tip))
	b.must(b.target.SharedCode("run").Adopt(t.Context(), filepath.Join(t.TempDir(), "adopt")))
	b.equal(b.read("old.bin"), "the user's")

	lane := b.launch("t", Setup{})
	commit := lane.done("new.bin", "the lane's")
	_, err := b.target.SharedCode("run").Save(t.Context(), lane.lane, "t", 1, "")
	b.must(errors.Join(err, a.target.SharedCode("run").Obtain(t.Context(), "t", commit)))
	a.must(a.land(commit))
	a.equal(a.read("new.bin"), "the lane's")
	a.equal(a.git("cat-file", "blob", "HEAD:new.bin")[:len("version")], "version")
}

func TestAnOldLeadLandsNothing(t *testing.T) {
	a, b, bare := twoMachines(t)
	old, next := a.target.Remote("origin", "run"), b.target.Remote("origin", "run")
	landed := a.commit("a", "two\n")
	a.must(errors.Join(old.Claim(t.Context(), 1), old.PushFenced(t.Context(), 1, "main", landed)))
	b.must(errors.Join(next.Claim(t.Context(), 2), next.Claim(t.Context(), 2)))
	a.equal(errors.Is(old.PushFenced(t.Context(), 1, "main", a.commit("a", "late\n")), ErrFenced), true)
	a.equal(errors.Is(old.Claim(t.Context(), 1), ErrFenced), true)
	if err := next.PushFenced(t.Context(), 2, "main", b.commit("b", "behind\n")); err == nil || errors.Is(err, ErrFenced) {
		t.Fatalf("a push that would drop commits: %v", err)
	}
	tip, _ := next.FetchBranch(t.Context(), "main")
	a.equal(tip+bare.git("rev-parse", "main"), landed+landed)
}

func TestALeadThatFreezesInMidPushLandsNothing(t *testing.T) {
	a, b, bare := twoMachines(t)
	old, ref := a.target.Remote("origin", "run"), "refs/autodev/run/epoch"
	a.must(old.Claim(t.Context(), 1))
	first := bare.git("rev-parse", ref)
	b.must(b.target.Remote("origin", "run").Claim(t.Context(), 2))
	// The second claim is held back until the remote has shown the old lead its refs.
	bare.write("hooks/pre-receive", "#!/bin/sh\nunset GIT_QUARANTINE_PATH\ngit update-ref "+ref+" "+bare.git("rev-parse", ref)+"\n")
	bare.must(os.Chmod(filepath.Join(bare.dir, "hooks/pre-receive"), 0o700))
	bare.git("update-ref", ref, first)
	before := bare.git("rev-parse", "main")
	a.equal(errors.Is(old.PushFenced(t.Context(), 1, "main", a.commit("a", "late\n")), ErrFenced), true)
	a.equal(bare.git("rev-parse", "main"), before)
}

const scriptedGH = `#!/bin/sh
cd "$(dirname "$0")"
request='{"url":"pull/1","state":"OPEN"}'
case $2 in
list) if [ -e created ]; then echo "[$request]"; else echo '[]'; fi ;;
create) { printf '%s|' "$@"; cat; } >>created; echo pull/1 ;;
view) [ "$3" = pull/1 ] && echo "$request" || { echo no such request >&2; exit 1; } ;;
esac
`

func TestAPullRequestIsOpenedOnce(t *testing.T) {
	l, _, bare := twoMachines(t)
	bin := checkout{t, t.TempDir()}
	bin.write("gh", scriptedGH)
	l.must(os.Chmod(filepath.Join(bin.dir, "gh"), 0o700))
	t.Setenv("PATH", bin.dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	commit := l.launch("t", Setup{}).done("a", "two\n")
	l.must(l.target.Remote("origin", "run").PushFenced(t.Context(), 1, "autodev/t", commit))
	l.equal(bare.git("rev-parse", "autodev/t"), commit)
	for range 2 {
		url, err := l.target.OpenPullRequest(t.Context(), "autodev/t", "--web $HOME", "Why")
		l.must(err)
		l.equal(url, "pull/1")
	}
	l.equal(bin.read("created"), "pr|create|--title=--web $HOME|--body-file=-|--head=autodev/t|--base=main|Why")
	request, _ := l.target.PullRequest(t.Context(), "pull/1")
	l.equal(request.State, "OPEN")
	_, err := l.target.PullRequest(t.Context(), "pull/2")
	l.equal(fmt.Sprint(err), "gh pr view: no such request")
}
