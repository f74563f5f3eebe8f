package workspace_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/repotest"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// original is a checkout that is copied.
type original struct {
	repotest.Folder
	run   runs.Run
	repo  *repo.Repo
	setup workspace.Setup
}

func open(t testing.TB, dir string) *original {
	o := &original{Folder: repotest.Folder{TB: t, Dir: dir}}
	o.run = runs.Current(project.Project{Root: dir, Dir: filepath.Join(t.TempDir(), "home", "project")})
	o.setup = workspace.Setup{Run: o.run, Confined: true}
	o.OK(o.run.MakeDir())
	var err error
	o.repo, err = repo.Open(t.Context(), dir, repo.Options{Checkpoints: true, Store: o.run.ObjectsDir()})
	o.OK(err)
	return o
}

func newOriginal(t *testing.T, script string) *original {
	return open(t, repotest.New(t, "sha1", `printf '%s\n' node_modules dist '*.log' .env >.gitignore; commit ignore
		mkdir -p node_modules/dep; echo dep >node_modules/dep/index.js; echo key >.env
		`+script).Dir)
}

func (o *original) snapshot() protocol.Snapshot {
	files, err := o.repo.Snapshot(o.Context())
	o.OK(err)
	return files
}

func (o *original) copy(c workspace.Copy) repotest.Folder {
	o.Helper()
	if c.Files == (protocol.Snapshot{}) {
		c.Files = o.snapshot()
	}
	if c.Path == "" {
		c.Path = o.run.CopyPath("judge")
	}
	c.Of, c.Repo = o.Dir, o.repo
	scratch, err := c.Make(o.Context(), o.setup)
	o.OK(err)
	return repotest.Folder{TB: o.TB, Dir: scratch.Dir}
}

// contents prints all but .git: each name with its kind and whether it can be run, and each file's bytes.
const contents = `find . -name .git -prune -o -printf '%p %y %l\n' -type f -perm -100 -print | sort; find . -name .git -prune -o -type f -print0 | sort -z | xargs -0 cksum`

func TestACopyHasTheFilesAndTheHistoryOfEachKindOfCheckout(t *testing.T) {
	const state = `cd "$(git rev-parse --show-toplevel)"; git log --all --format=%H --not --glob=refs/autodev 2>&1; git rev-parse -q --verify HEAD || exit 0
		git diff HEAD --stat; git submodule foreach -q git rev-parse HEAD`
	kinds := map[string][]string{"plain": {"GIT_DEFAULT_HASH=sha256"}, "no-commits": nil, "filter": nil, "submodule": nil, "linked-worktree": nil, "subfolder": nil, "tracked-ignored": nil}
	for kind, env := range kinds {
		t.Run(kind, func(t *testing.T) {
			o := open(t, repotest.Build(t, kind, env...))
			for range 2 {
				c := o.copy(workspace.Copy{})
				o.Equal("the files", c.Sh(state+"\n"+contents), o.Sh(state+"\n"+contents))
				o.Sh(`echo more >>later.txt`)
			}
		})
	}
	t.Run("no repository", func(t *testing.T) {
		o := open(t, t.TempDir())
		o.Sh(`mkdir -p node_modules/dep; echo dep >node_modules/dep/index.js; echo key >.env; echo code >main.js`)
		o.Equal("the files", o.copy(workspace.Copy{}).Sh(contents), o.Sh(contents))
	})
}

func TestACopyHasNothingOfItsLastUse(t *testing.T) {
	o := newOriginal(t, `mkdir -p docs/deep swap; echo a >docs/deep/a; echo b >swap/b; echo same >untouched; commit more`)
	o.Settle()
	c := o.copy(workspace.Copy{})
	untouched := c.Sh(`stat -c '%i %z' untouched .env`)
	before := o.Sh(contents + `; git for-each-ref; cat .git/config`)
	c.Sh(`touch -r README.md ../time; echo README >README.md; touch -r ../time README.md; chmod +x src/a.txt
		echo DEP >node_modules/dep/index.js; mkdir -p node_modules/new dist/locked; touch dist/locked/file; chmod 0 dist/locked docs/deep
		rm -r swap; ln -s ` + o.Dir + `/src swap; rm .gitignore; ln ` + o.Dir + `/README.md .gitignore
		git branch stray; git config filter.planted.clean 'touch ../ran'; echo '* filter=planted' >.git/info/attributes; rm .git/index; ln -s ` + o.Dir + `/README.md .git/index`)

	c = o.copy(workspace.Copy{})
	o.Equal("the files", c.Sh(contents), o.Sh(contents))
	o.Equal("git's view", c.Sh(`git status --porcelain; git branch --list stray; test ! -e ../ran`), "")
	o.Equal("the checkout", o.Sh(contents+`; git for-each-ref; cat .git/config`), before)
	o.Equal("what was left alone", c.Sh(`stat -c '%i %z' untouched .env`), untouched)

	// A kill leaves the inventory behind the files, or cut short.
	c.Sh(`cp ../copy.inventory* ../old`)
	first := o.snapshot()
	want := o.Sh(contents)
	o.Sh(`rm -r docs; echo file >docs; echo two >src/a.txt; commit changed`)
	for _, damage := range []string{"cp ../old ../copy.inventory*", "truncate -s 200 ../copy.inventory*; for dir in ../copy.git-*; do rm $dir/index-of; touch $dir/index.lock; done"} {
		o.Equal("later files", o.copy(workspace.Copy{}).Sh(contents+"; git status --porcelain"), o.Sh(contents))
		c.Sh(damage)
		o.Equal("earlier files", o.copy(workspace.Copy{Files: first}).Sh(contents+"; git status --porcelain"), want)
	}
	o.Sh(`touch -r node_modules/dep/index.js .git/time; echo new >node_modules/dep/index.js; touch -r .git/time node_modules/dep/index.js; rm .env`)
	o.Equal("local files as they are now", o.copy(workspace.Copy{}).Sh(contents), o.Sh(contents))

	o.OK(o.run.Archive("ended"))
	o.Equal("what the archive leaves", o.Sh(`ls `+o.run.Project.WorktreesDir()), "")
}

func TestACopyOfTheBaseHasNothingThatWasBuiltOrEditedSince(t *testing.T) {
	top := newOriginal(t, `mkdir app lib; echo base >app/main; echo base >lib/shared; commit parts; echo old >app/old.log; echo wip >lib/wip`)
	o := open(t, filepath.Join(top.Dir, "app"))
	o.Settle()
	base, since := o.snapshot(), time.Now()
	o.Settle()
	top.Sh(`echo result | tee app/main lib/shared lib/new app/new.log .env node_modules/dep/index.js; mkdir app/dist; cp -p README.md app/dist; commit work`)
	const show = `cd ..; grep -r . app lib .env node_modules | sort; git status --porcelain`
	o.Equal("the result", o.copy(workspace.Copy{}).Sh(show), o.Sh(show))
	o.Equal("the base", o.copy(workspace.Copy{Files: base, Since: since}).Sh(show+"; test ! -e app/dist"),
		".env:result\napp/main:base\napp/old.log:old\nlib/shared:base\nlib/wip:wip\nnode_modules/dep/index.js:result\n?? lib/wip")
}

func TestACopyIsSetUpAgainOnlyIfItsFilesOrWhatThatMadeHaveChanged(t *testing.T) {
	o, runs := newOriginal(t, ""), 0
	o.setup.CommandLine = "mkdir dist; cp src/a.txt dist; echo patched >node_modules/dep/index.js; rm README.md"
	o.setup.Command = func(_ context.Context, dir string) error {
		runs++
		repotest.Folder{TB: t, Dir: dir}.Sh(o.setup.CommandLine)
		return nil
	}
	o.Settle()
	use := func(built string, wantRuns int, script string) {
		t.Helper()
		c := o.copy(workspace.Copy{})
		o.Equal("the files", c.Sh(`cat dist/* src/* node_modules/dep/*; test ! -e README.md; git stash list`), built+"\n"+built+"\npatched")
		o.Equal("set-ups", runs, wantRuns)
		c.Sh(script)
	}
	use("one", 1, "echo edit >src/a.txt; git stash; echo edit >src/a.txt; echo stray >dist/stray")
	use("one", 1, "echo edit >dist/a.txt")
	use("one", 2, "")
	o.Write("src/a.txt", "two\n")
	use("two", 3, "")
	use("two", 3, "")
}

func TestAHookCannotPlantASettingForAutoDevsOwnGit(t *testing.T) {
	o := newOriginal(t, `echo two >src/a.txt`)
	files := o.snapshot()
	scratch, err := workspace.Copy{Of: o.Dir, Path: o.run.CopyPath("hook"), Files: files, Repo: o.repo}.Make(t.Context(), o.setup)
	o.OK(err)
	staged, err := scratch.Stage(t.Context(), protocol.Hook{Path: "hook"}, files.Head, nil)
	o.OK(err)
	c := repotest.Folder{TB: t, Dir: staged.Dir}
	patch, err := staged.Rewrites(t.Context(), func() error {
		c.Sh(`git config filter.planted.clean 'touch ../ran; cat'; echo '* filter=planted' >.gitattributes; echo three >src/a.txt`)
		return nil
	})
	o.OK(err)
	o.Equal("a rewrite", patch != "", true)
	c.Sh(`test ! -e ../ran`)
}

// BenchmarkCopy times a copy's second and later uses beside `git status` in the checkout. Each
// follows an edit of ten files there, and a use that has changed two files and added one.
func BenchmarkCopy(b *testing.B) {
	for name, files := range map[string]int{"10000": 10_000, "100000": 100_000} {
		b.Run(name, func(b *testing.B) {
			o := open(b, repotest.New(b, "sha1", "").Dir)
			tree := repotest.Grow(b, o.Dir, os.Environ(), files)
			began := time.Now()
			c := o.copy(workspace.Copy{})
			first := time.Since(began)
			for b.Loop() {
				for _, name := range []string{"edited", "committed"} {
					c.Sh(`echo edit | tee README.md node_modules/pkg0/sub0/file1.txt >pkg1/new`)
					if tree.Edit(); name == "committed" {
						tree.Commit()
					}
					stop := tree.Time("git")
					tree.Git("status")
					stop()
					snapshot := o.snapshot()
					stop = tree.Time(name)
					o.copy(workspace.Copy{Files: snapshot})
					stop()
				}
			}
			tree.Report()
			b.ReportMetric(first.Seconds(), "first-s")
		})
	}
}
