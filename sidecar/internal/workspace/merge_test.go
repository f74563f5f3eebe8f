package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// worktreeRun is the user's checkout, with a run that works in team.
type worktreeRun struct {
	checkout
	team checkout
	p    runs.Run
	w    runs.Worktree
}

func (l lead) runInWorktree() worktreeRun {
	l.Helper()
	p := runs.Current(project.Project{Root: l.dir, Dir: l.TempDir()})
	l.must(p.SetWorktree(runs.Worktree{Name: "run"}))
	l.must(workspace.Make(l.Context(), p, protocol.Config{}))
	w, err := p.Worktree()
	l.must(err)
	return worktreeRun{l.checkout, checkout{l.T, p.WorktreePath(*w)}, p, *w}
}

func (r worktreeRun) merge() error {
	_, err := workspace.Merge(r.Context(), r.p, r.w, protocol.Config{})
	return err
}

func (r worktreeRun) whyKeep() string { return workspace.WhyKeep(r.Context(), r.p, r.w) }

// state is all that a refused merge must leave alone.
func (c checkout) state() string {
	return c.git("status", "--porcelain=v2", "--branch") + c.git("diff")
}

// lines is a file whose words are far enough apart to be merged.
func lines(words string) string { return strings.ReplaceAll(words, " ", "\n-\n-\n") + "\n" }

func (c checkout) mineWasNeverCommitted() {
	c.Helper()
	c.equal(strings.Contains(c.git("log", "-p", "-m", "--format=", "HEAD"), "MINE"), false)
}

func TestMergeCommitsOnlyTheTeamsWorkAgainAndAgain(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.commit("f", lines("1 2 3 4"))
	l.write("f", lines("MINE 2 3 4"))
	l.git("add", "f")
	l.write("f", lines("MINE MINE 3 4"), "new", "MINE\n", "intended", "MINE too\n")
	l.git("add", "--intent-to-add", "intended")
	l.git("mv", "app/c", "app/moved")
	r := l.runInWorktree()
	r.team.write("f", lines("MINE MINE 3 team"), "app/moved", "one\nteam\n")
	r.team.git("commit", "-qam", "First", "--author", "Agent <a@example.com>")
	r.team.write("left", "team\n")
	r.write("b", "committed since\n")
	r.git("commit", "-qm", "Since", "b")
	r.write("a", "MINE since\n")
	status := r.git("status", "--porcelain")

	r.must(r.merge())
	r.equal(r.git("log", "-2", "--skip=1", "--format=%an %s"), "Agent First\nAutoDev Since")
	r.equal(r.git("status", "--porcelain"), status)
	r.equal(r.git("show", "HEAD:f", ":f", "HEAD:app/c")+"\n", lines("1 2 3 team")+lines("MINE 2 3 team")+"one\nteam\n")
	r.equal(r.read("f")+r.read("app/moved")+r.read("left"), lines("MINE MINE 3 team")+"one\nteam\nteam\n")
	r.equal(r.whyKeep(), "")

	r.team.git("switch", "-qc", "side")
	r.team.commit("f", lines("MINE MINE 3 again"))
	r.team.git("switch", "-q", "-")
	r.team.git("merge", "-q", "--no-ff", "-m", "Join", "side")
	r.equal(r.whyKeep(), workspace.WhyUnmerged)
	r.must(r.merge())
	head := r.git("rev-parse", "HEAD")
	r.must(r.merge())
	r.equal(r.git("log", "-1", "--merges", "--format=%H %s"), head+" Join")
	r.equal(r.read("f")+r.git("status", "--porcelain"), lines("MINE MINE 3 again")+status)
	r.mineWasNeverCommitted()
	r.equal(workspace.Retire(t.Context(), r.p, r.w), "")
}

func TestMergeCanBeRepeatedWhereverItWasCutShort(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.commit("f", lines("1 2"))
	l.write("f", lines("MINE 2"))
	r := l.runInWorktree()
	r.team.write("x.log", "team\n")
	r.team.git("add", "--force", "x.log")
	r.team.git("rm", "-q", "b")
	r.team.commit("f", lines("MINE team"), "new", "team\n")
	for _, lock := range []string{"index.lock", "refs/heads/main.lock"} {
		r.write(".git/"+lock, "")
		r.refuses(r.merge(), lock)
		r.must(os.Remove(filepath.Join(r.dir, ".git", lock)))
	}
	r.must(r.merge())
	r.equal(r.git("status", "--porcelain")+r.read("f")+r.read("b"), " M f"+lines("MINE team")+"absent")
	r.equal(r.history("HEAD^", "HEAD"), "b f new x.log")
	r.mineWasNeverCommitted()
}

func TestWorkThatBuildsOnUnfinishedLinesWaitsForTheirCommit(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.write("a", "draft\n", "new", "draft\n", "b", "MINE\n")
	r := l.runInWorktree()
	r.team.commit("a", "finished\n", "new", "draft\nfinished\n")
	before := r.state()
	r.refuses(r.merge(), "work on a, new cannot be separated")
	r.equal(r.state(), before)
	r.git("add", "a", "new")
	r.git("commit", "-qm", "Draft")
	r.must(r.merge())
	r.equal(r.read("a")+r.git("status", "--porcelain"), "finished\n M b")
	r.mineWasNeverCommitted()
}

func TestAConflictWithCommitsIsTheUsersToResolveAndTakesNothingUnfinished(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.write("b", "MINE\n")
	r := l.runInWorktree()
	r.team.commit("a", "team\n", "new", "team\n")
	r.write("a", "user\n")
	r.refuses(r.merge(), "would overwrite your uncommitted changes to a;")
	r.git("commit", "-qm", "Mine", "a")
	r.git("add", "b")
	r.refuses(r.merge(), "what you have staged")
	r.git("reset", "-q")
	r.write("intended", "MINE\n")
	r.git("add", "--intent-to-add", "intended")
	r.refuses(r.merge(), "what you have staged")
	r.git("rm", "-qf", "intended")
	before := r.state()
	r.refuses(r.merge(), "git merge --abort")
	r.git("merge", "--abort")
	r.equal(r.state()+r.whyKeep(), before+workspace.WhyUnmerged)

	r.refuses(r.merge(), "git merge --abort")
	r.write("a", "both\n")
	r.git("add", "a")
	r.git("commit", "-qm", "Resolve")
	r.must(r.merge())
	r.equal(r.read("a")+r.read("new")+r.git("status", "--porcelain")+r.whyKeep(), "both\nteam\n M b")
	r.mineWasNeverCommitted()
}

func TestMergeKeepsUnfinishedEditsOutWhateverTheTeamDidToHistory(t *testing.T) {
	t.Parallel()
	for name, agent := range map[string]func(checkout){
		"amended the seed": func(c checkout) { c.git("commit", "-qa", "--amend", "--no-edit") },
		"undid the seed":   func(c checkout) { c.git("checkout", "HEAD^", "b"); c.commit() },
		"rebased":          func(c checkout) { c.commit(); c.git("rebase", "-q", "main") },
		"merged main":      func(c checkout) { c.commit(); c.git("merge", "-q", "--no-edit", "main") },
		"edited the user's line and put it back": func(c checkout) {
			c.commit("b", "MINE, edited\n")
			c.commit("b", "MINE\n")
		},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLead(t)
			l.write("b", "MINE\n")
			r := l.runInWorktree()
			r.git("commit", "-qm", "Since", "--allow-empty")
			r.team.write("a", "team\n")
			agent(r.team)
			r.must(r.merge())
			r.equal(r.git("show", "HEAD:a")+r.read("b")+r.git("status", "--porcelain")+r.whyKeep(), "teamMINE\n M b")
			r.mineWasNeverCommitted()
		})
	}
}

func TestARunThatBeganCleanKeepsItsVeryCommits(t *testing.T) {
	t.Parallel()
	r := newLead(t).runInWorktree()
	commit := r.team.commit("a", "team\n")
	r.commit("b", "since\n")
	r.write("new", "MINE\n")
	r.git("add", "new")
	r.must(r.merge())
	r.equal(r.git("rev-parse", "HEAD^2")+r.git("status", "--porcelain"), commit+"A  new")
}

func TestMergeBringsASubmodulesWorkAndRefusesANestedRepository(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	lib := l.addSubmodule("lib")
	l.write("b", "MINE\n")
	r := l.runInWorktree()
	r.must(workspace.SetUpRun(t.Context(), r.p, protocol.Config{}, workspace.Setup{}))
	r.team.nest("web")
	r.team.commit()
	r.team.write("lib/x", "team\n")
	before := r.state()
	r.refuses(r.merge(), "web is a git repository of its own")
	r.equal(r.state(), before)

	r.team.git("rm", "-r", "--cached", "--ignore-unmatch", "web")
	r.team.write(".gitignore", "web\n")
	r.must(r.merge())
	r.equal(lib.read("x")+r.git("status", "--porcelain"), "team\n M b")
	r.equal(r.history("HEAD^", "HEAD"), ".gitignore lib")
	r.equal(workspace.Retire(t.Context(), r.p, r.w), "holds the only copy of work in the repository web")
	r.must(os.RemoveAll(filepath.Join(r.team.dir, "web")))
	r.team.write("lib/notes/.gitignore", "*\n")
	r.equal(r.whyKeep(), "holds files that git ignores")
	r.must(os.RemoveAll(filepath.Join(r.team.dir, "lib/notes")))
	r.equal(workspace.Retire(t.Context(), r.p, r.w), "")
}

func TestMergeRespectsHowTheUserHasSetGitUp(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.commit("f", lines("1 2"), "far/old", "one\n", ".gitattributes", "f eol=crlf\n")
	crlf := func(words string) string { return strings.ReplaceAll(lines(words), "\n", "\r\n") }
	l.write("f", crlf("MINE 2"))
	r := l.runInWorktree()
	r.team.commit("f", crlf("MINE team"), "far/old", "team\n", "far/new", "team\n", "a", "team\n")
	r.git("sparse-checkout", "set", "--sparse-index", "app")
	r.git("update-index", "--assume-unchanged", "a")
	r.write("a", "hidden from git\n")
	r.refuses(r.merge(), "'a'")
	r.equal(r.read("a")+r.read("f"), "hidden from git\n"+crlf("MINE 2"))
	r.git("update-index", "--no-assume-unchanged", "a")
	r.git("checkout", "a")
	r.must(r.merge())
	r.equal(r.read("f")+r.read("far/new")+r.git("status", "--porcelain"), crlf("MINE team")+"absent M f")
}

func TestAStagedLinkToANestedRepositoryStaysOutOfTheSeed(t *testing.T) {
	t.Parallel()
	l := newLead(t)
	l.nest("web")
	l.write("a", "MINE\n")
	l.git("add", "--all")
	r := l.runInWorktree()
	r.equal(r.team.git("ls-tree", "HEAD", "web")+r.team.read("a"), "MINE\n")
	r.team.write("b", "team\n")
	r.must(r.merge())
	r.equal(r.read("b")+r.git("status", "--porcelain"), "team\nM  a\nA  web")
}
