package repo

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"autodev/shared/protocol"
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
			p.equal("error", err, &UnfinishedError{Operation: operation})
			p.equal("operation", r.Unfinished(), operation)
			p.equal("files", p.bytesUnder("."), before)
			p.equal("snapshot", p.snapshot(r).Tree, p.gitsTree())
		})
	}
}

func TestSomeoneElsesLockIsWaitedForThenNamed(t *testing.T) {
	for _, name := range []string{"index.lock", "HEAD.lock", "refs/heads/main.lock"} {
		p := newProject(t, "echo new >new.txt; touch .git/"+name)
		r := p.open()
		path := filepath.Join(r.gitDir, name)
		const state = "git rev-parse HEAD; cksum .git/index; find .git -name '*.lock'"
		before := p.sh(state)
		var err error
		synctest.Test(t, func(t *testing.T) { _, err = r.Baseline(t.Context()) })
		var locked *LockedError
		p.equal("lock is named", errors.As(err, &locked) && locked.Path == path, true)
		p.equal("state", p.sh(state), before)

		synctest.Test(t, func(t *testing.T) {
			time.AfterFunc(lockPatience-time.Second, func() { _ = os.Remove(path) })
			_, err = r.Baseline(t.Context())
		})
		p.ok(err)
		p.equal("status", p.sh("git status --porcelain"), "")
	}
}

func TestContentOnlyInTheIndexIsKept(t *testing.T) {
	p := newProject(t, "echo staged >README.md; git add .; echo readme >README.md")
	baseline := p.baseline(p.open())
	p.equal("commit", baseline.Commit, "")
	p.equal("status", p.sh("git status --porcelain"), "")
	p.equal("kept", p.sh("git gc -q --prune=now; git show "+baseline.Staged+":README.md"), "staged")
}

func TestBaselineLeavesAloneWhatIsOutsideTheProject(t *testing.T) {
	top := newProject(t, "echo staged >README.md; git add .; echo two >src/a.txt; echo x >src.txt; git add -N src.txt; mkdir src/.autodev; echo goal >src/.autodev/goal.md")
	p := project{t, top.dir + "/src"}
	p.equal("changes", p.baseline(p.open()).Changes, []protocol.Change{{Path: ".autodev/goal.md", Kind: protocol.Added}, {Path: "a.txt", Kind: protocol.Modified}})
	p.equal("status", top.sh("git status --porcelain"), "M  README.md\n A src.txt")
	p.equal("author", p.sh("git log -1 --format='%an %cn'"), "Dev AutoDev")
}

func TestBaselineOfAnEmptiedProjectIsSound(t *testing.T) {
	p := newProject(t, "rm -r src README.md")
	r := p.open()
	p.ok(r.Keep(t.Context(), "run", 0, p.snapshot(r)))
	p.baseline(r)
	p.equal("files", p.sh("git fsck --strict >&2; git ls-tree HEAD; git status --porcelain"), "")
}

func TestUntrackedSecretsAndLargeFilesAreLeftOut(t *testing.T) {
	p := newProject(t, `echo old >tracked.pem; commit key; seq 1000 >tracked.pem; seq 1000 >big.bin
		touch .env.local .env.example src/Server.KEY id_rsa id_rsa.pub git~1; mkfifo pipe; git init -q empty; ln -s src node_modules`)
	r := p.openWith(Options{Checkpoints: true, MaxFileBytes: 1024, Store: t.TempDir()})
	snapshot, baseline := p.snapshot(r), p.baseline(r)
	p.equal("left out", baseline.LeftOut, []protocol.LeftOut{
		{Path: ".env.local", Why: whySecret}, {Path: "big.bin", Why: "is larger than 0.0009766 MB (maxFileMB)"},
		{Path: "empty", Why: WhyNested}, {Path: "git~1", Why: whyReserved},
		{Path: "id_rsa", Why: whySecret}, {Path: "node_modules", Why: whyLink}, {Path: "src/Server.KEY", Why: whySecret},
	})
	p.equal("left out of the snapshot", r.LeftOut(), slices.Delete(baseline.LeftOut, 2, 3))
	p.equal("committed", p.sh("git show --format= --name-only"), ".env.example\nid_rsa.pub\ntracked.pem")
	p.equal("snapshot", snapshot.Tree, p.sh("git rev-parse HEAD:"))
	p.sh("git fsck --strict")
}

func TestPendingWritesNothing(t *testing.T) {
	p := newProject(t, "echo new >new.txt; ln -s new.txt link; rm README.md")
	before := p.bytesUnder(".")
	pending, err := p.open().Pending(t.Context())
	p.ok(err)
	p.equal("changes", len(pending.Changes), 3)
	p.equal("files", p.bytesUnder("."), before)
}

func TestDamagedBranchIsNotTakenForANewOne(t *testing.T) {
	p := newProject(t, ": >.git/refs/heads/main")
	_, err := p.open().Baseline(t.Context())
	p.equal("refused", err != nil, true)
	p.equal("branch", p.sh("cat .git/refs/heads/main"), "")
}
