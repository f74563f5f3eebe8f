package workspace_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/workspace"
)

func TestACopyStandsInForTheCheckoutAndKeepsItsProofs(t *testing.T) {
	t.Setenv("TMPDIR", "/tmp") // the sandbox has a /dev of its own
	o := newOriginal(t, `mkdir data; touch data/keep`)
	shell := workspace.Shell{Run: o.run, Env: append(os.Environ(), "HOME="+t.TempDir(), "CHECKOUT="+o.Dir, "OWN="+o.run.Project.Home())}
	shell.Allowed = protocol.Sandbox{Write: []string{"data"}}
	output := func(child *proc.Child, err error) string {
		o.OK(err)
		defer child.Close()
		said, _ := io.ReadAll(child.Stdout)
		return strings.TrimSpace(string(said))
	}
	check := func(dir, script string) string { return output(shell.Start(t.Context(), script, dir)) }
	agent := func(dir string, writes bool, script string) string {
		return output(sandbox.Start(proc.Spec{Argv: proc.Shell(script), Dir: dir, Env: shell.Env, MergeOutput: true}, shell.Policy(t.Context(), dir, writes)))
	}
	proof := o.copy(workspace.Copy{Path: o.run.CopyPath("proof"), Withheld: true})
	proof.Write("proof.sh", "withheld")
	// A link of a writer's is copied as one, and so leads nowhere in the sandbox.
	o.Sh(`ln -s ` + proof.Dir + `/proof.sh link.log`)
	judge := o.copy(workspace.Copy{})
	before := o.Sh(contents + "; git for-each-ref")

	const work = `echo withheld | tee $CHECKOUT/README.md $CHECKOUT/data/keep $XDG_CACHE_HOME/built $TMPDIR/draft >/dev/null; cat README.md
		git commit -qam tried; git log --format=%s; touch $OWN/*/worktrees/copies/run/*/copy.checkout/data/new 2>/dev/null; pwd`
	const worked = "withheld\ntried\nignore\nfirst\n"
	o.Equal("a proof", check(proof.Dir, "mkdir -p $XDG_CACHE_HOME; "+work), worked+o.Dir)
	shell.Independent = true
	o.Equal("a judge", agent(judge.Dir, false, work+"; cat link.log 2>/dev/null"), worked+judge.Dir)
	o.Equal("the checkout", o.Sh(contents+"; git for-each-ref"), before)

	const search = `grep -Rls withheld . $OWN $XDG_CACHE_HOME $TMPDIR/draft; echo searched`
	shell.Independent = false
	o.Equal("a reviewer", agent(o.copy(workspace.Copy{}).Dir, false, search), "searched")
	o.Equal("a writer", agent(o.Dir, true, search), "searched")
	o.Equal("a check in the judge's copy", check(o.copy(workspace.Copy{}).Dir, search), "searched")
}

func TestWhatGitIncludesOrRunsIsProtectedHoweverItIsNamed(t *testing.T) {
	o := newOriginal(t, `touch near.inc home.inc later.inc tidy.sh; git worktree add -q linked; touch linked/tidy.sh
		git config include.path ../near.inc; git config includeIf.onbranch:later.path "$PWD/later.inc"
		git config --add include.path "~/$(basename "$PWD")/home.inc"; git config filter.tidy.clean 'sh tidy.sh'`)
	t.Setenv("HOME", filepath.Dir(o.Dir))
	shell := workspace.Shell{Run: o.run, Env: os.Environ()}
	for _, dir := range []string{o.Dir, filepath.Join(o.Dir, "linked")} {
		protected := shell.Policy(t.Context(), dir, true).Protect
		for _, file := range []string{o.Dir + "/near.inc", o.Dir + "/home.inc", o.Dir + "/later.inc", dir + "/tidy.sh", o.Dir + "/.git/config"} {
			if !slices.Contains(protected, file) {
				t.Errorf("%s can be written from %s", file, dir)
			}
		}
	}
}
