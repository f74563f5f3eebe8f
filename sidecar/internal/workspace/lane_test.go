package workspace_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"autodev/sidecar/internal/workspace"
)

func setUpWith(t *testing.T, files ...string) workspace.Setup {
	return workspace.Setup{Copy: []string{".env*", "conf", "missing"}, Command: func(_ context.Context, dir string) error {
		checkout{t, dir}.write(files...)
		return nil
	}}
}

func TestALaneGetsItsCopiesAndSetUpAndCommitsNeither(t *testing.T) {
	for name, agent := range map[string]func(testLane){
		"left":      func(testLane) {},
		"staged":    func(l testLane) { l.git("add", "--all", "--force") },
		"committed": func(l testLane) { l.git("add", "--all", "--force"); l.commit() },
	} {
		t.Run(name, func(t *testing.T) {
			l := newLead(t)
			l.write(".env", "secret", "conf/é [1].json", "mine", "conf/x.log", "ignored")
			lane := l.launch("t", setUpWith(t, "deps/x", "made", "b", "by set-up\n", "lock", "made"))
			l.equal(lane.read(".env")+lane.read("deps/x"), "secretmade")
			lane.write("deps/work", "new", "lock", "edited", "conf/é [1].json", "edited")
			agent(lane)
			commit := lane.done()
			l.equal(l.history("main", commit), "deps/work lock")
			l.equal(lane.read(".env")+lane.read("b"), "secretby set-up\n")
			l.equal(lane.done(), commit)
		})
	}
}

func TestMakeStartsOverUntilALaneIsSetUpAndThenKeepsIt(t *testing.T) {
	l := newLead(t)
	lane, broken := l.name("t"), errors.New("broken")
	l.equal(lane.lane.Make(t.Context(), workspace.Setup{Command: func(context.Context, string) error { lane.write("half", ""); return broken }}), broken)
	l.must(lane.lane.Make(t.Context(), workspace.Setup{}))
	l.equal(lane.read("half"), "absent")
	lane.done("a", "committed")
	lane.write("b", "uncommitted")
	l.must(lane.lane.Make(t.Context(), workspace.Setup{}))
	l.equal(lane.read("b"), "uncommitted")
	l.must(os.RemoveAll(lane.dir))
	l.must(lane.lane.Make(t.Context(), workspace.Setup{}))
	l.equal(lane.read("a"), "committed")
	l.equal(strings.Contains(fmt.Sprint(l.name("u").lane.Make(t.Context(), workspace.Setup{Copy: []string{"../x"}})), "outside the project"), true)
}

func TestLanesCanBeMadeAtOnce(t *testing.T) {
	l := newLead(t)
	var group sync.WaitGroup
	for i := range 8 {
		lane := l.name(fmt.Sprint("t", i))
		group.Go(func() {
			if err := lane.lane.Make(t.Context(), workspace.Setup{}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
}

func TestCommitNamesWhatItLeavesOutAndRemoveKeepsIt(t *testing.T) {
	l := newLead(t)
	lane := l.launch("t", workspace.Setup{})
	lane.must(os.Remove(filepath.Join(lane.dir, "b")))
	lane.write("server.key", "secret", "b/now-a-folder", "new")
	commit, leftOut, err := lane.lane.Commit(t.Context(), "Do it")
	l.must(err)
	l.equal(fmt.Sprint(leftOut, l.history("main", commit)), "[{server.key looks like a secret}]b b/now-a-folder")
	l.must(l.land(commit))
	why, _ := lane.lane.Remove(t.Context())
	l.equal(why, workspace.WhyUnmerged)
}

func TestAConflictGoesBackToTheLaneAndThenLands(t *testing.T) {
	l := newLead(t)
	first, second := l.launch("first", workspace.Setup{}), l.launch("second", setUpWith(t, "lock", "made"))
	l.must(l.land(first.done("a", "first\n", "lock", "tracked")))
	_, err := l.merged(second.done("a", "second\n"))
	conflict, ok := errors.AsType[*workspace.ConflictError](err)
	if !ok || fmt.Sprint(conflict.Paths) != "[a]" || !strings.Contains(conflict.Evidence, "+ second") {
		t.Fatalf("got %#v", err)
	}
	tip, _ := l.target.Tip(t.Context())
	for range 2 { // the second time, for its markers
		if err := second.lane.BringIn(t.Context(), tip); !errors.As(err, &conflict) {
			t.Fatalf("got %v", err)
		}
	}
	commit := second.done("a", "both\n")
	l.equal(second.git("status", "--porcelain"), "")
	paths, _ := l.target.ChangedPaths(t.Context(), tip, commit)
	l.equal(fmt.Sprint(paths), "[a]")
	l.must(l.land(commit))
	l.equal(l.read("a")+l.read("lock"), "both\ntracked")
}

func TestAMergeDriverRunsAwayFromTheUsersCheckout(t *testing.T) {
	l := newLead(t)
	l.must(l.land(l.launch("earlier", workspace.Setup{}).done("b", "two\n")))
	l.git("config", "merge.both.driver", "echo ran >installed; cat %B >>%A")
	l.commit(".gitattributes", "a merge=both\n")
	lane := l.launch("task", workspace.Setup{})
	l.commit("a", "user\n")
	l.must(l.land(lane.done("a", "lane\n")))
	l.equal(l.read("a")+l.read("installed"), "user\nlane\nabsent")
}

func TestAMergeGoesByTheTargetsAttributesAndNotTheCheckouts(t *testing.T) {
	l := newLead(t)
	commit := l.launch("task", workspace.Setup{}).done("app/c", "lane\n")
	l.commit("app/c", "user\n")
	l.git("switch", "-qc", "other")
	l.commit("app/.gitattributes", "c merge=union\n")
	_, err := l.merged(commit)
	_, conflicts := errors.AsType[*workspace.ConflictError](err)
	l.equal(conflicts, true)
}

func TestLandingLosesNothingUncommitted(t *testing.T) {
	for name, c := range map[string]struct {
		mine, theirs string
		then         []string
	}{
		"edited":           {mine: "a", theirs: "a"},
		"staged":           {"a", "a", []string{"add", "a"}},
		"assumed":          {"a", "a", []string{"update-index", "--assume-unchanged", "a"}},
		"skipped":          {"a", "a", []string{"update-index", "--skip-worktree", "a"}},
		"untracked":        {mine: "new", theirs: "new"},
		"ignored":          {mine: "x.log", theirs: "x.log"},
		"ignored folder":   {mine: "new/x.log", theirs: "new"},
		"ignored ancestor": {mine: "x.log", theirs: "x.log/new"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLead(t)
			lane := l.launch("t", workspace.Setup{})
			lane.write(c.theirs, "theirs")
			lane.git("add", "--force", c.theirs)
			l.write(c.mine, "my own bytes")
			if c.then != nil {
				l.git(c.then...)
			}
			if _, blocked := errors.AsType[*workspace.BlockedError](l.land(lane.done())); !blocked {
				t.Error("it was not refused")
			}
			l.equal(l.read(c.mine), "my own bytes")
		})
	}
}

func TestOnlyWhatWasBuiltOnTheTipLandsAndOnlyOnce(t *testing.T) {
	l := newLead(t)
	commit := l.launch("t", workspace.Setup{}).done("a", "two\n")
	stale, _ := l.merged(commit)
	l.commit("new", "")
	l.equal(l.target.Land(t.Context(), stale), workspace.ErrTargetMoved)
	l.write("b", "staged")
	l.git("add", "b")
	l.write("b", "edited")
	merged, _ := l.merged(commit)
	l.must(errors.Join(l.target.Land(t.Context(), merged), l.target.Land(t.Context(), merged)))
	l.equal(l.read("a")+l.read("b")+l.git("show", ":b"), "two\neditedstaged")

	l.git("switch", "-qc", "elsewhere")
	l.must(l.land(l.launch("u", workspace.Setup{}).done("a", "three\n")))
	l.equal(l.read("a")+l.git("show", "main:a"), "two\nthree")
}

func TestALaneIsRemovedOnlyOnceItsWorkHasLanded(t *testing.T) {
	l := newLead(t)
	lane := l.launch("t", setUpWith(t, "deps", "made"))
	remove := func() string {
		why, err := lane.lane.Remove(t.Context())
		l.must(err)
		return why
	}
	lane.write("a", "work")
	l.equal(remove(), workspace.WhyUnmerged)
	commit := lane.done()
	l.equal(remove(), workspace.WhyUnmerged)
	l.must(l.land(commit))
	l.equal(remove()+remove()+lane.read("a"), "absent")
	l.equal(l.git("branch", "--format=%(refname)"), "refs/heads/main")
	l.equal(strings.Count(l.git("worktree", "list"), "\n"), 0)
}

func TestPathsStartAtTheProjectsFolder(t *testing.T) {
	top := newLead(t)
	for name, l := range map[string]lead{"app/c": top, "c": openLead(checkout{t, filepath.Join(top.dir, "app")})} {
		l.write("conf", "mine")
		commit := l.launch(filepath.Base(filepath.Dir("top/"+name)), setUpWith(t)).done(name, "two\n")
		paths, _ := l.target.ChangedPaths(t.Context(), "main", commit)
		l.equal(fmt.Sprint(paths), "["+name+"]")

		scratch, err := l.target.Scratch(t.Context(), filepath.Join(t.TempDir(), "plant"), commit)
		l.must(err)
		patch := fmt.Sprintf("diff --git a/%[1]s b/%[1]s\n--- a/%[1]s\n+++ b/%[1]s\n@@ -1,5 +1,5 @@\n-two\n+fault", name)
		l.must(scratch.Plant(t.Context(), patch))
		l.equal(checkout{t, scratch.Dir}.read(name), "fault\n")
		l.equal(scratch.Plant(t.Context(), patch) != nil, true)
	}
}
