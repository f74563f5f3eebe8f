package workspace_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/workspace"
)

func (c checkout) in(path string) checkout { return checkout{c.T, filepath.Join(c.dir, path)} }

func (c checkout) refuses(err error, want string) {
	c.Helper()
	if !strings.Contains(fmt.Sprint(err), want) {
		c.Fatalf("got %v, want an error with %q", err, want)
	}
}

// nest makes a repository with one commit in a folder.
func (c checkout) nest(path string) checkout {
	c.git("init", "-q", "-b", "main", path)
	c.in(path).commit("x", "one\n", "y", "one\n")
	return c.in(path)
}

func (c checkout) addSubmodule(path string) checkout {
	upstream := checkout{c.T, c.TempDir()}.nest("lib")
	c.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", upstream.dir, path)
	c.commit()
	return c.in(path)
}

func (l testLane) refused(want string) {
	l.Helper()
	_, _, err := l.lane.Commit(l.Context(), "Do it")
	if _, ok := errors.AsType[*workspace.InnerError](err); !ok {
		l.Fatalf("got %v", err)
	}
	l.refuses(err, want)
}

func (l testLane) remove() string {
	l.Helper()
	why, err := l.lane.Remove(l.Context())
	l.must(err)
	return why
}

func TestANestedRepositoryGoesBackToTheLaneUntilItsFilesAreTheProjects(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	lane := l.launch("t", workspace.Setup{})
	lane.nest("web")
	lane.refused("web is a git repository of its own")
	lane.commit()
	lane.refused("web is a git repository of its own")
	l.must(os.RemoveAll(filepath.Join(lane.dir, "web", ".git")))
	lane.refused("web holds files that git does not see")
	lane.git("rm", "-r", "--cached", "--ignore-unmatch", "web")
	l.must(l.land(lane.done()))
	l.equal(l.read("web/x"), "one\n")
	l.equal(strings.Contains(l.git("log", "--raw"), "160000 "), false)
	l.equal(lane.remove(), "")
}

func TestWorkInASubmoduleLandsAndOutlivesTheLane(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	lib := l.addSubmodule("lib")
	lib.addSubmodule("deep")
	l.commit()
	branch := lib.git("rev-parse", "main")
	lane := l.launch("t", workspace.Setup{})
	lane.in("lib").commit("x", "committed\n")
	lane.write("lib/new", "left\n", "lib/deep/x", "deep\n", "lib/id.key", "secret")
	lib.write("y", "mine\n")

	commit, leftOut, err := lane.lane.Commit(t.Context(), "Do it")
	l.must(err)
	l.equal(fmt.Sprint(leftOut), "[{lib/id.key looks like a secret}]")
	l.refuses(lane.lane.CheckTravels(t.Context(), commit), "lib is at a commit that its own remote")
	l.must(l.land(commit))
	l.equal(lane.remove(), workspace.WhyUnmerged)
	l.must(os.Remove(filepath.Join(lane.dir, "lib/id.key")))
	l.equal(lane.remove(), "")

	l.equal(lib.read("x")+lib.read("new")+lib.read("deep/x")+lib.read("y"), "committed\nleft\ndeep\nmine\n")
	l.equal(lib.git("status", "--porcelain")+lib.git("rev-parse", "main"), " M y"+branch)
	lib.git("checkout", "-q", "main")
	lib.git("reflog", "expire", "--expire=now", "--all")
	lib.git("gc", "-q", "--prune=now")
	l.equal(lib.git("show", l.git("rev-parse", "main:lib")+":new"), "left")
}

func TestASubmodulesCommitNeedsAPlaceToStay(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.addSubmodule("lib")
	l.git("submodule", "--quiet", "deinit", "lib")
	lane := l.launch("t", workspace.Setup{})
	lane.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "update", "--init")
	lane.write("lib/x", "two\n")
	lane.refused("has no clone of it")
	lane.in("lib").git("push", "-q", "origin", "HEAD:refs/heads/work")
	l.must(lane.lane.CheckTravels(t.Context(), lane.done()))
}

func TestALandingThatIsBlockedMovesNoSubmodule(t *testing.T) {
	t.Parallel()
	for name, user := range map[string]func(lead){
		"an edit in it":     func(l lead) { l.write("lib/x", "mine\n") },
		"a commit in it":    func(l lead) { l.in("lib").commit("y", "mine\n") },
		"an edit beside it": func(l lead) { l.write("a", "mine\n") },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLead(t)
			lib := l.addSubmodule("lib")
			commit := l.launch("t", workspace.Setup{}).done("lib/x", "two\n", "a", "two\n")
			user(l)
			before := lib.git("status", "--porcelain=v2", "--branch") + l.git("diff", "HEAD")
			_, blocked := errors.AsType[*workspace.BlockedError](l.land(commit))
			l.equal(blocked, true)
			l.equal(lib.git("status", "--porcelain=v2", "--branch")+l.git("diff", "HEAD"), before)
		})
	}
}

func TestLanesThatShareASubmoduleKeepEachOthersWork(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	lib := l.addSubmodule("lib")
	first, beside, outside, clashing := l.launch("first", workspace.Setup{}), l.launch("beside", workspace.Setup{}), l.launch("outside", workspace.Setup{}), l.launch("clashing", workspace.Setup{})
	l.must(l.land(first.done("lib/x", "first\n")))
	beside.done("lib/y", "beside\n")
	for _, lane := range []testLane{beside, outside} {
		l.must(lane.lane.BringIn(t.Context(), l.git("rev-parse", "main")))
		l.must(l.land(lane.done(lane.lane.Branch, "")))
		l.equal(lib.read("x")+lib.read("y"), "first\nbeside\n")
	}
	clashing.done("lib/x", "clash\n")
	for range 2 { // the second time, for its markers
		l.refuses(clashing.lane.BringIn(t.Context(), l.git("rev-parse", "main")), `["lib/x"]`)
	}
	l.must(l.land(clashing.done("lib/x", "both\n")))
	l.equal(lib.read("x")+lib.read("y")+l.git("status", "--porcelain"), "both\nbeside\n")
}

func TestTheOnlyCopyOfInnerWorkIsNeverRemoved(t *testing.T) {
	t.Parallel()
	sideBranch := func(l testLane) {
		lib := l.in("lib")
		lib.git("switch", "-qc", "side")
		lib.commit("x", "side\n")
		lib.git("checkout", "-q", "@{-1}")
	}
	for name, agent := range map[string]func(testLane){
		"an edit":               func(l testLane) { l.write("lib/x", "two\n") },
		"a branch":              sideBranch,
		"a stash":               func(l testLane) { l.write("lib/x", "two\n"); l.in("lib").git("stash") },
		"an ignored repository": func(l testLane) { l.nest("x.log/web") },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLead(t)
			l.addSubmodule("lib")
			lane := l.launch("t", workspace.Setup{})
			checkpoint, err := lane.lane.Checkpoint(t.Context())
			l.must(err)
			agent(lane)
			l.equal(lane.remove() != "", true)
			l.refuses(lane.lane.Rebuild(t.Context(), checkpoint, workspace.Setup{}), "the only copy")
		})
	}
}

func TestASubmodulesCommitsOutliveItsDeletedFolder(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	lib := l.addSubmodule("lib")
	lane := l.launch("t", workspace.Setup{})
	side := lane.in("lib").commit("x", "side\n")
	lane.in("lib").git("branch", "side")
	lane.in("lib").git("checkout", "-q", "HEAD^")
	lane.git("submodule", "--quiet", "deinit", "lib")
	l.equal(strings.Contains(lane.remove(), "the only copy"), true)
	l.must(os.RemoveAll(lane.dir))
	l.must(lane.lane.Make(t.Context(), workspace.Setup{}))
	l.equal(lib.git("show", "refs/autodev/kept/"+side+":x"), "side")
}

func TestACloneThatHoldsNothingOfItsOwnGoesWithTheLane(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.addSubmodule("lib")
	lane := l.launch("t", workspace.Setup{})
	lane.git("clone", "-q", l.dir, "x.log/clone")
	lane.write("x.log/cache/.git", "")
	l.equal(lane.remove()+lane.read("a"), "absent")
}

func TestAWorkerPublishesNoLinkThatOnlyItCanFollow(t *testing.T) {
	t.Parallel()
	a, b, _ := twoMachines(t)
	a.must(a.remote().Publish(t.Context(), 1, a.git("rev-parse", "HEAD"), workspace.Screen{}))
	dir, err := forge.Guest(t.Context(), b.dir, "run", "", filepath.Join(t.TempDir(), "guest"))
	b.must(err)
	guest := openLead(checkout{t, dir})
	guest.nest("web")
	guest.refuses(guest.remote().Publish(t.Context(), 2, guest.commit(), workspace.Screen{}), "cannot travel")
}
