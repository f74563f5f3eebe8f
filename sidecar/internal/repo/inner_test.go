package repo

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/scan"
)

const inner = `inner() { git init -q "$1"; git -C "$1" config user.name Dev; git -C "$1" config user.email dev@example.invalid; }; `

func TestSnapshotsHoldInnerRepositoriesByTheirOwnRules(t *testing.T) {
	p := newProject(t, inner+`echo '*.outer' >.gitignore
		inner sub; (cd sub; echo '*.log' >.gitignore; echo one | tee a >kept.log; git add -f kept.log; commit one)
		git submodule add -q ./sub sub; git submodule -q absorbgitdirs; commit sub
		inner fresh; mkdir -p fresh/.git/info; echo /mine >fresh/.git/info/exclude; git worktree add -q other`)
	r := p.open()
	before := p.snapshot(r)
	p.Sh(inner + `inner sub/deep; echo innerwork | tee sub/{a,kept.log,new.log,b.outer,.env,deep/c} fresh/{d,mine} other/e`)
	after := p.snapshot(r)
	p.OK(r.Keep(t.Context(), "run", 1, after))
	changes, err := r.Changes(t.Context(), before, after)
	p.OK(err)
	p.Equal("changes", changes, []protocol.Change{
		{Path: "fresh/d", Kind: protocol.Added}, {Path: "sub/a", Kind: protocol.Modified}, {Path: "sub/b.outer", Kind: protocol.Added},
		{Path: "sub/deep/c", Kind: protocol.Added}, {Path: "sub/kept.log", Kind: protocol.Modified},
	})
	p.Equal("left out", r.LeftOut(), []protocol.LeftOut{{Path: "sub/.env", Why: scan.WhySecret}})
	p.Equal("in the outer repository", p.inGit("innerwork"), false)
	ignored, err := r.Ignores(t.Context(), &after, []string{"sub/new.log", "sub/b.outer", "fresh/mine"})
	p.OK(err)
	p.Equal("ignored", ignored, []bool{true, false, true})
}

func TestABaselinePointsOnlyAtSubmodules(t *testing.T) {
	for _, staging := range []string{"", "echo '* text=auto' >.gitattributes"} {
		p := newProject(t, inner+staging+`
			for name in sub linked; do inner $name; (cd $name; commit one); done
			git submodule add -q ./sub sub; commit links; inner nested; inner staged
			for name in sub linked nested staged; do (cd $name; echo two >a; commit two); done; git add staged`)
		baseline := p.baseline(p.open())
		p.Equal("committed", p.Sh("git show --format= --name-only"), "sub")
		p.Equal("left out", baseline.LeftOut, []protocol.LeftOut{{Path: "linked", Why: WhyNested}, {Path: "nested", Why: WhyNested}, {Path: "staged", Why: WhyNested}})
	}
}
