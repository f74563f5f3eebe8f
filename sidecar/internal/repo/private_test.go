package repo

import (
	"strings"
	"testing"
	"time"

	"autodev/shared/protocol"
)

const rot13 = `git config filter.crypt.clean 'tr a-z n-za-m'; git config filter.crypt.smudge 'tr a-z n-za-m'; `

// inGit reports whether any object in .git, reachable or not, holds a text.
func (p project) inGit(text string) bool {
	return strings.Contains(p.Sh("git cat-file --batch-all-objects --batch"), text)
}

// showing is the command that the user is given to print a file from a pin.
func (p project) showing(r *Repo, name, path string) string {
	return strings.Replace(r.ShowCommand(name), ":PATH", ":"+path, 1)
}

func TestAFilteredFileNeverEntersGitInTheClear(t *testing.T) {
	for name, attribute := range map[string]string{
		"at the top":    `echo '*.vault filter=crypt' >.gitattributes`,
		"in its folder": `echo '*.vault filter=crypt' >src/.gitattributes`,
		"ignored":       `echo '*.vault filter=crypt' >src/.gitattributes; echo .gitattributes >.gitignore`,
		"only staged":   `echo '*.vault filter=crypt' >src/.gitattributes; git add src; git update-index --skip-worktree src/.gitattributes; rm src/.gitattributes`,
		"in .git":       `mkdir -p .git/info; echo '*.vault filter=crypt' >.git/info/attributes`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, rot13)
			options := Options{Checkpoints: true, Store: t.TempDir()}
			r := p.openWith(options)
			p.OK(r.Keep(t.Context(), "run", 0, p.snapshot(r)))
			p.Sh(attribute + "; echo plaintext >src/a.vault")
			first := p.snapshot(r)
			p.OK(r.Keep(t.Context(), "run", 1, first))
			p.baseline(r)
			p.Equal("committed", p.Sh("git cat-file blob HEAD:src/a.vault"), "cynvagrkg")

			p.Sh("rm -f .gitattributes src/.gitattributes .git/info/attributes; git read-tree --empty; echo more plaintext >src/a.vault")
			r = p.openWith(options)
			p.OK(r.Keep(t.Context(), "run", 2, p.snapshot(r)))
			p.Equal("in the clear", p.inGit("plaintext"), false)
			p.Equal("refs", p.Sh("git for-each-ref --format='%(refname)' refs/autodev/run"), "refs/autodev/run/0")
			pins, err := r.Pins(t.Context(), "run/")
			p.OK(err)
			p.Equal("checkpoints", len(pins), 3)
			p.Sh("rm -rf .git")
			p.Equal("kept", p.Sh(p.showing(r, "run/1", "src/a.vault"))+p.Sh(p.showing(r, "run/1", "README.md")), "plaintextreadme")
		})
	}
}

func TestAFilterAboveTheProjectCounts(t *testing.T) {
	top := newProject(t, rot13+`echo '*.vault filter=crypt' >.gitattributes; echo plaintext >src/a.vault`)
	p := projectAt(t, top.Dir+"/src")
	p.snapshot(p.open())
	p.Equal("in the clear", p.inGit("plaintext"), false)
}

func TestWhatARestoreSavesStaysOutOfGit(t *testing.T) {
	p := newProject(t, "echo .env >.gitignore; echo plaintext >.env")
	r := p.open()
	tree, err := r.Capture(t.Context(), []string{".env"})
	p.OK(err)
	saved := protocol.Snapshot{Tree: tree}
	p.OK(r.Pin(t.Context(), "run/saved/x", saved))
	p.Equal("in the clear", p.inGit("plaintext"), false)
	p.Equal("saved", p.Sh(p.showing(r, "run/saved/x", ".env")), "plaintext")
}

func TestASweepFreesOnlyWhatNothingHolds(t *testing.T) {
	p := newProject(t, "echo '*.bin filter=lfs' >.gitattributes")
	r, start := p.open(), time.Now().Add(-time.Minute)
	var taken []protocol.Snapshot
	for _, version := range []string{"dropped", "pinned", "in use"} {
		p.Write("src/version", version)
		taken = append(taken, p.snapshot(r))
	}
	p.OK(r.Keep(t.Context(), "run", 1, taken[1]))
	p.OK(r.Sweep(t.Context(), nil, start))
	p.Equal("recent", p.read(r, taken[0], "src/version"), "dropped")
	before := len(projectAt(t, r.options.Store).bytesUnder("."))
	p.OK(r.Sweep(t.Context(), taken[2:], time.Now()))
	p.Equal("freed a file and two trees", before-len(projectAt(t, r.options.Store).bytesUnder(".")), 3)
	p.Equal("kept", p.read(r, taken[1], "src/version")+p.read(r, taken[2], "src/version")+p.read(r, taken[1], "src/a.txt"), "pinnedin useone\n")
}

func TestASHA256CheckpointOfFormat1StillOpens(t *testing.T) {
	p := newProjectIn(t, "sha256", "")
	r := p.open()
	old := p.snapshot(r)
	p.Sh("git update-ref refs/autodev/run/0 $(git commit-tree -p HEAD -m 'autodev: checkpoint run/0' -m '" + snapshotTrailer + old.Tree + "' HEAD:)")
	p.OK(r.Sweep(t.Context(), nil, time.Now()))
	pins, err := r.Pins(t.Context(), "run/")
	p.OK(err)
	p.Equal("checkpoint", pins[0].Snapshot, old)
	p.Equal("file", p.read(r, old, "src/a.txt"), "one\n")
}

func TestWhatARestoreSavesOutlastsGitsOwnCopy(t *testing.T) {
	p := newProject(t, "echo .env >.gitignore; echo plaintext >.env; git hash-object -w .env")
	r := p.openWith(Options{Store: t.TempDir()})
	tree, err := r.Capture(t.Context(), []string{".env"})
	p.OK(err)
	p.Sh("git gc -q --prune=now")
	p.Equal("saved", p.read(r, protocol.Snapshot{Tree: tree}, ".env"), "plaintext\n")
}
