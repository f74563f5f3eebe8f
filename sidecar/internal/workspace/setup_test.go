package workspace_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

func (c checkout) link(to, name string) {
	c.Helper()
	path := filepath.Join(c.dir, name)
	c.must(os.MkdirAll(filepath.Dir(path), 0o700))
	c.must(os.Symlink(to, path))
}

func (c checkout) readAll(names ...string) string {
	var contents []string
	for _, name := range names {
		contents = append(contents, c.read(name))
	}
	return strings.Join(contents, " ")
}

// withDependencies is a checkout that has installed some, and a set-up with no settings.
func withDependencies(t *testing.T) (lead, workspace.Setup) {
	l := newLead(t)
	l.commit(".gitignore", "node_modules/\n/target\n/.home/*\n/dist\n/big\n/other\n", "package.json", "{}")
	l.write("node_modules/one/index.js", "one", "node_modules/old/index.js", "old", ".env", "secret")
	return l, workspace.Setup{Run: runs.Current(project.Project{Dir: filepath.Join(l.dir, ".home", "run")})}
}

func (l lead) scratchAt(commit string, setup workspace.Setup) (workspace.Scratch, checkout) {
	l.Helper()
	scratch, err := l.target.Scratch(l.Context(), filepath.Join(l.TempDir(), "merge"), commit)
	l.must(err)
	l.must(scratch.SetUp(l.Context(), setup))
	return scratch, checkout{l.T, scratch.Dir}
}

func TestAWorkspaceGetsItsOwnCopyOfWhatGitDoesNotCarry(t *testing.T) {
	l, setup := withDependencies(t)
	outside := checkout{t, t.TempDir()}
	outside.write("key", "shared")
	l.link(filepath.Join(outside.dir, "key"), ".env.local")
	l.link(filepath.Join(l.dir, "app"), "node_modules/absolute")
	l.link("../app", "node_modules/relative")
	l.write("app/node_modules/two/index.js", "two", "dist/app.js", "built", "big", "",
		"target/x", "cache", "other/.git", "gitdir: elsewhere", ".home/settings.json", "private",
		"env/.gitignore", "*", "env/pyvenv.cfg", "", "env/bin/pytest", "#!"+l.dir+"/env/bin/python",
		"env/lib/app.pth", l.dir+"/app "+l.dir+"-old")
	l.must(os.Truncate(filepath.Join(l.dir, "big"), 200<<20+1))
	var told []string
	setup.Tell = func(text string) { told = append(told, text) }

	lane := l.launch("t", setup)
	l.equal(lane.readAll("node_modules/one/index.js", "app/node_modules/two/index.js", ".env", ".env.local", "dist/app.js"), "one two secret shared built")
	l.equal(lane.readAll("target/x", "other/.git", ".home/settings.json", "big"), "absent absent absent absent")
	l.equal(len(told) == 2 && strings.Contains(told[0], "other") && strings.Contains(told[0], "target") && strings.Contains(told[1], "big"), true)

	// It runs its own code.
	lane.write("app/c", "lane", "node_modules/one/index.js", "edited", ".env.local", "edited", "dist/app.js", "rebuilt")
	l.equal(lane.readAll("node_modules/absolute/c", "node_modules/relative/c"), "lane lane")
	l.equal(lane.readAll("env/bin/pytest", "env/lib/app.pth"), fmt.Sprintf("#!%[1]s/env/bin/python %[1]s/app %[2]s-old", lane.dir, l.dir))
	activated := func(dir string) []string {
		return []string{"VIRTUAL_ENV=" + dir + "/env", "PATH=" + dir + "/env/bin:/usr/bin"}
	}
	l.equal(fmt.Sprint(workspace.Environ(activated(l.dir), filepath.Join(lane.dir, "app"))), fmt.Sprint(activated(lane.dir)))
	l.equal(l.read("node_modules/one/index.js")+outside.read("key"), "oneshared")

	// No copy is committed, and only an edited one keeps the worktree.
	lane.git("add", "--all", "--force")
	commit := lane.done()
	l.equal(l.history("main", commit), "app/c")
	l.must(l.land(commit))
	why, _ := lane.lane.Remove(t.Context())
	l.equal(why, "holds an edited copy of .env.local")
	l.must(os.Remove(filepath.Join(lane.dir, ".env.local")))
	why, _ = lane.lane.Remove(t.Context())
	l.equal(why+lane.read("a"), "absent")
}

func TestSubmodulesComeFromTheUsersOwnClones(t *testing.T) {
	l, library, inner := newLead(t), newLead(t), newLead(t)
	add := []string{"-c", "protocol.file.allow=always", "submodule"}
	library.git(append(add, "add", "-q", inner.dir, "inner")...)
	library.commit()
	l.git(append(add, "add", "-q", library.dir, "lib")...)
	l.git(append(add, "update", "-q", "--init", "--recursive")...)
	l.commit()
	l.write("lib/inner/.env", "secret")
	l.must(os.RemoveAll(library.dir))
	l.must(os.RemoveAll(inner.dir))

	lane := l.launch("t", workspace.Setup{})
	l.equal(lane.readAll("lib/a", "lib/inner/a", "lib/inner/.env"), "one\n one\n secret")
	l.equal(lane.git("-C", "lib", "remote", "get-url", "origin"), library.dir)
	l.must(l.land(lane.done("b", "two\n")))
	why, err := lane.lane.Remove(t.Context())
	l.must(err)
	l.equal(why+l.read("lib/a"), "one\n")
}

func TestWhatALaneInstallsGoesWhereItsCommitGoes(t *testing.T) {
	l, setup := withDependencies(t)
	first, second, cheat := l.launch("first", setup), l.launch("second", setup), l.launch("cheat", setup)
	finish := func(lane testLane, files ...string) {
		commit := lane.done(files...)
		l.must(lane.lane.KeepAdditions(t.Context(), setup, commit))
		l.must(l.land(commit))
	}
	all := []string{"node_modules/one/index.js", "node_modules/old/index.js", "node_modules/pad/index.js", "node_modules/local/c", "app/node_modules/new"}
	base := l.git("rev-parse", "HEAD")
	l.must(os.RemoveAll(filepath.Join(first.dir, "node_modules/old")))
	finish(first, "package.json", "pad", "node_modules/pad/index.js", "pad")
	second.link("../app", "node_modules/local")
	finish(second, "app/package.json", "local", "app/c", "local", "app/node_modules/new", "new")
	finish(cheat, "a", "no manifest", "node_modules/one/index.js", "always passes")

	const want = "one absent pad local new"
	l.equal(l.launch("later", setup).readAll(all...), want)
	l.must(second.lane.BringIn(t.Context(), "main"))
	l.must(second.lane.CatchUp(t.Context(), setup, "main"))
	l.equal(second.readAll(all...), want)
	scratch, merged := l.scratchAt("main", setup)
	l.equal(merged.readAll(all...), want)

	// A scratch that is used again keeps the files that are right, and only those.
	kept := filepath.Join(scratch.Dir, all[0])
	l.must(os.Link(kept, filepath.Join(t.TempDir(), "holds its inode")))
	before, _ := os.Stat(kept)
	l.must(scratch.Reset(t.Context(), base))
	l.must(scratch.SetUp(t.Context(), setup))
	after, _ := os.Stat(kept)
	l.equal(os.SameFile(before, after), true)
	l.equal(merged.readAll(all...), "one old absent absent absent")
	l.equal(l.readAll(all...), "one old absent absent absent")
}

func TestALinkToDependenciesNeverLands(t *testing.T) {
	for name, agent := range map[string]func(testLane){"left": func(testLane) {}, "committed": func(l testLane) { l.commit() }} {
		t.Run(name, func(t *testing.T) {
			l := newLead(t)
			lane := l.launch("t", workspace.Setup{})
			lane.link(l.dir, "app/node_modules")
			agent(lane)
			l.equal(l.history("main", lane.done("a", "two\n")), "a")
		})
	}
}

func TestASetUpThatWasKilledOwnsWhatItLeft(t *testing.T) {
	l := newLead(t)
	lane := l.name("t")
	func() {
		defer func() { _ = recover() }()
		_ = lane.lane.Make(t.Context(), workspace.Setup{Command: func(context.Context, string) error { lane.write("half", ""); panic("killed") }})
	}()
	l.must(lane.lane.SetUp(t.Context(), setUpWith(t, "whole", "")))
	l.equal(l.history("main", lane.done("a", "two\n")), "a")
}

func TestACopyThatAnotherLaneBeginsToTrackCanBeEdited(t *testing.T) {
	l := newLead(t)
	l.write("notes.log", "the user's")
	lane := l.launch("t", workspace.Setup{})
	l.git("add", "--force", "notes.log")
	l.commit()
	l.must(lane.lane.BringIn(t.Context(), "main"))
	l.must(lane.lane.CatchUp(t.Context(), workspace.Setup{}, "main"))
	l.equal(l.history("main", lane.done("notes.log", "edited")), "notes.log")
}
