package repo

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func (p project) read(r *Repo, s protocol.Snapshot, path string) string {
	p.Helper()
	data, err := r.ReadFile(p.Context(), s, path)
	p.OK(err)
	return string(data)
}

func TestSnapshotsFollowRandomEditsAsGitDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	name := func() string { return pick("a", "b", "a.b", "c.log") }
	p := newProject(t, "")
	r := p.open()
	for step := range 80 {
		dir := pick("", name()+"/", name()+"/"+name()+"/")
		script := fmt.Sprintf(`for d in %q %q; do [ -d "$d" -a ! -L "$d" ] || { rm -f "$d"; mkdir "$d"; }; done; cd ./%s; f=%s; `,
			filepath.Clean(strings.Split(dir, "/")[0]), filepath.Clean(dir), dir, name())
		p.Sh(script + pick(
			fmt.Sprintf("rm -rf $f; echo %03d >$f", step), fmt.Sprintf("rm -rf $f; echo %03d >$f", step), "rm -rf $f",
			"rm -rf $f; ln -s .. $f", "[ ! -f $f ] || chmod +x $f", "commit step", "git add -A",
			fmt.Sprintf("echo '%s' >.gitignore", pick("*.log", "a/", "/b", "!a", "")),
		))
		snapshot := p.snapshot(r)
		want := p.gitsTree()
		p.Equal(fmt.Sprint("snapshot at step ", step), snapshot.Tree, want)
		if step%10 == 9 {
			p.baseline(r)
			p.Equal("baseline", p.Sh("git rev-parse HEAD:; git status --porcelain"), want)
		}
	}
	p.Sh("git fsck --strict")
}

func TestEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	p := newProject(t, "")
	r := p.open()
	p.Settle()
	p.snapshot(r)
	p.Sh("touch -r README.md .git/time; echo README >README.md; touch -r .git/time README.md")
	p.Equal("warm", p.read(r, p.snapshot(r), "README.md"), "README\n")
	p.Equal("cold", p.read(r, p.snapshot(p.open()), "README.md"), "README\n")
}

func TestSnapshotHoldsRawBytesWhenAnAttributeAppears(t *testing.T) {
	p := newProject(t, "")
	r := p.open()
	p.snapshot(r)
	p.Sh(`echo '* text' >.gitattributes; printf 'a\r\n' >dos.txt; commit dos; touch -t 209901010000 .git/index`)
	p.Equal("bytes", p.read(r, p.snapshot(r), "dos.txt"), "a\r\n")
}

func TestChangesAreSortedAndOmitAutoDevsFolder(t *testing.T) {
	p := newProject(t, "")
	r := p.open()
	before := p.snapshot(r)
	p.Sh("rm -r src; echo file >src; echo x >src.txt; chmod +x README.md; mkdir .autodev; echo m >.autodev/memory.md")
	after := p.snapshot(r)
	changes, err := r.Changes(t.Context(), before, after)
	p.OK(err)
	p.Equal("changes", changes, []protocol.Change{
		{Path: "README.md", Kind: protocol.Modified}, {Path: "src", Kind: protocol.Added},
		{Path: "src.txt", Kind: protocol.Added}, {Path: "src/a.txt", Kind: protocol.Deleted},
	})
	for _, path := range []string{"src", "src/none", "README.md/below", "", "../README.md"} {
		_, err := r.ReadFile(t.Context(), before, path)
		p.Equal(path+" is absent", errors.Is(err, fs.ErrNotExist), true)
	}
}

func TestObjectsAreFoundAfterGitMovesThem(t *testing.T) {
	for _, script := range []string{"git gc -q --prune=now", "git maintenance run --task=loose-objects; git prune-packed"} {
		p := newProject(t, "git gc -q; seq 5000 >new.txt")
		r := p.open()
		first := p.snapshot(r)
		p.OK(r.Keep(t.Context(), "run", 1, first))
		want := p.Sh("cat new.txt; echo more >>new.txt") + "\n"
		p.OK(r.Keep(t.Context(), "run", 2, p.snapshot(r)))
		p.Sh(script)
		p.Equal(script, p.read(r, first, "new.txt"), want)
		p.Equal(script, p.read(r, p.snapshot(r), "new.txt"), want+"more\n")
	}
}

func TestSnapshotStoresAgainWhatWasPruned(t *testing.T) {
	p := newProject(t, "echo new >src/new.txt")
	r := p.open()
	p.Settle()
	p.snapshot(r)
	p.Sh("git gc -q --prune=now")
	p.Equal("content", p.read(r, p.snapshot(r), "src/new.txt"), "new\n")
}

func TestKeepIsIdempotentAndMayOverwrite(t *testing.T) {
	p := newProject(t, "")
	r := p.open()
	first := p.snapshot(r)
	p.OK(r.Keep(t.Context(), "run", 1, first))
	p.Sh("git pack-refs --all")
	before := p.bytesUnder(".git")
	p.OK(r.Keep(t.Context(), "run", 1, first))
	p.Equal(".git", p.bytesUnder(".git"), before)
	p.Write("new.txt", "new\n")
	second := p.snapshot(r)
	p.OK(r.Keep(t.Context(), "run", 1, second))
	p.Equal("ref", p.Sh("git rev-parse refs/autodev/run/1: refs/autodev/run/1^"), second.Tree+"\n"+second.Head)
	p.Equal("a bad run id is refused", r.Keep(t.Context(), "../heads", 1, second) != nil, true)
}

func TestWithCheckpointsOffNothingIsWrittenToGit(t *testing.T) {
	p := newProject(t, "echo new >src/new.txt")
	before, store := p.bytesUnder(".git"), filepath.Join(t.TempDir(), "objects")
	r := p.openWith(Options{Store: store})
	p.Equal("baseline", p.baseline(r), Baseline{Pending: Pending{Branch: "main"}})
	snapshot := p.snapshot(r)
	p.OK(r.Keep(t.Context(), "run", 0, snapshot))
	p.Equal("content", p.read(p.openWith(Options{Store: store}), snapshot, "src/new.txt"), "new\n")
	p.Equal(".git", p.bytesUnder(".git"), before)

	r = p.openWith(Options{Checkpoints: true, Store: store})
	p.OK(r.Keep(t.Context(), "run", 0, snapshot))
	p.Equal("kept once they are on", p.Sh(p.showing(r, "run/0", "src/new.txt")), "new")
}
