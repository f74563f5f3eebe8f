package repo

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/scan"
)

func TestBaselineCommitsNothingDuringAnOperation(t *testing.T) {
	const diverge = "git checkout -qb side; echo side >README.md; commit side; git checkout -q main; echo main >README.md; commit main\n"
	for operation, script := range map[string]string{
		"merge": "git merge side", "rebase": "git rebase side", "cherry-pick": "git cherry-pick side",
		"revert": "git revert side", "bisect": "git bisect start", unresolvedConflict: "git merge --squash side",
		"am": "git format-patch -1 --stdout side | git am",
	} {
		t.Run(operation, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, diverge+script+" || true; echo new >new.txt")
			r, before := p.open(), p.bytesUnder(".")
			_, err := r.Baseline(t.Context())
			p.Equal("error", err, &UnfinishedError{Operation: operation})
			p.Equal("operation", r.Unfinished(), operation)
			p.Equal("files", p.bytesUnder("."), before)
			p.Equal("snapshot", p.snapshot(r).Tree, p.gitsTree())
		})
	}
}

func TestSomeoneElsesLockIsWaitedForThenNamed(t *testing.T) {
	for _, name := range []string{"index.lock", "HEAD.lock", "refs/heads/main.lock"} {
		p := newProject(t, "echo new >new.txt; touch .git/"+name)
		r := p.open()
		path := filepath.Join(r.dir.GitDir, name)
		const state = "git rev-parse HEAD; cksum .git/index; find .git -name '*.lock'"
		before := p.Sh(state)
		var err error
		synctest.Test(t, func(t *testing.T) { _, err = r.Baseline(t.Context()) })
		var locked *LockedError
		p.Equal("lock is named", errors.As(err, &locked) && locked.Path == path, true)
		p.Equal("state", p.Sh(state), before)

		synctest.Test(t, func(t *testing.T) {
			time.AfterFunc(5*time.Second-time.Second, func() { _ = os.Remove(path) })
			_, err = r.Baseline(t.Context())
		})
		p.OK(err)
		p.Equal("status", p.Sh("git status --porcelain"), "")
	}
}

func TestContentOnlyInTheIndexIsKept(t *testing.T) {
	p := newProject(t, "echo staged >README.md; git add .; echo readme >README.md")
	baseline := p.baseline(p.open())
	p.Equal("commit", baseline.Commit, "")
	p.Equal("status", p.Sh("git status --porcelain"), "")
	p.Equal("kept", p.Sh("git gc -q --prune=now; git show refs/autodev/"+baseline.Staged+":README.md"), "staged")
}

func TestBaselineLeavesAloneWhatIsOutsideTheProject(t *testing.T) {
	top := newProject(t, "echo staged >README.md; git add .; echo two >src/a.txt; echo x >src.txt; git add -N src.txt; mkdir src/.autodev; echo goal >src/.autodev/goal.md")
	p := projectAt(t, top.Dir+"/src")
	p.Equal("changes", p.baseline(p.open()).Changes, []protocol.Change{{Path: ".autodev/goal.md", Kind: protocol.Added}, {Path: "a.txt", Kind: protocol.Modified}})
	p.Equal("status", top.Sh("git status --porcelain"), "M  README.md\n A src.txt")
	p.Equal("author", p.Sh("git log -1 --format='%an %cn'"), "Dev AutoDev")
}

func TestBaselineOfAnEmptiedProjectIsSound(t *testing.T) {
	p := newProject(t, "rm -r src README.md")
	r := p.open()
	p.OK(r.Keep(t.Context(), "run", 0, p.snapshot(r)))
	p.baseline(r)
	p.Equal("files", p.Sh("git fsck --strict >&2; git ls-tree HEAD; git status --porcelain"), "")
}

func TestUntrackedSecretsAndLargeFilesAreLeftOut(t *testing.T) {
	p := newProject(t, `echo old >tracked.pem; commit key; seq 1000 >tracked.pem; seq 1000 >big.bin
		touch .env.local .env.example src/Server.KEY id_rsa id_rsa.pub git~1; mkfifo pipe; git init -q empty; ln -s src node_modules`)
	r := p.openWith(Options{Checkpoints: true, MaxFileBytes: 1024, Store: t.TempDir()})
	snapshot, baseline := p.snapshot(r), p.baseline(r)
	p.Equal("left out", baseline.LeftOut, []protocol.LeftOut{
		{Path: ".env.local", Why: scan.WhySecret}, {Path: "big.bin", Why: "is larger than 0.0009766 MB (maxFileMB)"},
		{Path: "empty", Why: WhyNested}, {Path: "git~1", Why: "has a name that git reserves"},
		{Path: "id_rsa", Why: scan.WhySecret}, {Path: "node_modules", Why: "is a link to installed dependencies"}, {Path: "src/Server.KEY", Why: scan.WhySecret},
	})
	p.Equal("left out of the snapshot", r.LeftOut(), slices.Delete(baseline.LeftOut, 2, 3))
	p.Equal("committed", p.Sh("git show --format= --name-only"), ".env.example\nid_rsa.pub\ntracked.pem")
	p.Equal("snapshot", snapshot.Tree, p.Sh("git rev-parse HEAD:"))
	p.Sh("git fsck --strict")
}

func TestPendingWritesNothing(t *testing.T) {
	p := newProject(t, "echo new >new.txt; ln -s new.txt link; rm README.md")
	before := p.bytesUnder(".")
	pending, err := p.open().Pending(t.Context())
	p.OK(err)
	p.Equal("changes", len(pending.Changes), 3)
	p.Equal("files", p.bytesUnder("."), before)
}

func TestDamagedBranchIsNotTakenForANewOne(t *testing.T) {
	p := newProject(t, ": >.git/refs/heads/main")
	_, err := p.open().Baseline(t.Context())
	p.Equal("refused", err != nil, true)
	p.Equal("branch", p.Sh("cat .git/refs/heads/main"), "")
}

// oldEntries dates the index so that none of its entries is too new to trust.
const oldEntries = "touch -t 209901010000 .git/index; "

func TestABaselineBelievesOnlyEntriesWhoseStatMatches(t *testing.T) {
	p := newProject(t, "touch -r README.md .git/time; echo README >README.md; touch -r .git/time README.md")
	// A wrong hash in the index can only come back if the file is not read.
	right, wrong := plumbing.NewHash(p.Sh("git rev-parse HEAD:src/a.txt")), plumbing.NewHash(p.Sh("git rev-parse HEAD:README.md"))
	raw, err := os.ReadFile(p.Dir + "/.git/index")
	p.OK(err)
	p.Write(".git/index", string(bytes.Replace(raw, right[:], wrong[:], 1)))
	p.Sh(oldEntries)
	pending, err := p.open().Pending(t.Context())
	p.OK(err)
	p.Equal("changes", pending.Changes, []protocol.Change{{Path: "README.md", Kind: protocol.Modified}, {Path: "src/a.txt", Kind: protocol.Modified}})
}

func TestASecretThatWasOnlyStagedIsKeptOutOfGitsRefs(t *testing.T) {
	t.Parallel()
	const token = "token = ghp_" + "Zx81kQpL0vB7nM3cR5tY9wE2aS4dF6gH8jK1"
	for _, format := range []string{"sha1", "sha256"} {
		for file, content := range map[string]string{".env": "PASSWORD=1", "notes": token} {
			top := newProjectIn(t, format, "cd src; echo '"+content+"' >"+file+"; echo staged >a.txt; git add .; rm "+file+"; echo one >a.txt")
			p := projectAt(t, top.Dir+"/src")
			r := p.open()
			show := r.ShowCommand(p.baseline(r).Staged)
			p.Equal("refs and status", p.Sh("git for-each-ref refs/autodev; git status --porcelain; git gc -q --prune=now"), "")
			p.Equal("kept", p.Sh(strings.Replace(show, "PATH", file, 1)+"; "+strings.Replace(show, "PATH", "a.txt", 1)), content+"\nstaged")
		}
	}
}
