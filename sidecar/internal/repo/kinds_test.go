package repo

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestOrdinaryKindsAgreeWithGit(t *testing.T) {
	for kind := range strings.FieldsSeq(`plain no-commits detached nested-ignore info-exclude excludes-file tracked-ignored
		symlinks filemode-false submodule nested-repo linked-worktree index-v4 intent-to-add partly-staged
		assume-unchanged skip-worktree shallow partial-clone alternates packed odd-names file-dir-swap subfolder
		failing-hook gpgsign no-identity`) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := newKind(t, kind)
			r := p.open()
			const state = `git --no-optional-locks status --porcelain=v2 --branch; cksum "$(git rev-parse --git-path index)" || true`
			before := p.sh(state)
			snapshot := p.snapshot(r)
			p.ok(r.Keep(t.Context(), "run", 0, snapshot))
			pending, err := r.Pending(t.Context())
			p.ok(err)
			p.equal("state after a checkpoint", p.sh(state), before)
			p.sh("git fsck --strict")

			want := p.gitsTree()
			if slices.Contains([]string{"assume-unchanged", "skip-worktree"}, kind) {
				p.equal("hidden file", p.sh("git show refs/autodev/run/0:src/a.txt"), "hidden edit")
			} else {
				p.equal("snapshot", snapshot.Tree, want)
			}

			const flags = "git ls-files -v | grep -v ^H || true"
			flagged := p.sh(flags)
			baseline := p.baseline(r)
			p.equal("baseline", p.sh("git rev-parse HEAD:./"), want)
			p.equal("changes", baseline.Pending, pending)
			p.equal("reflog", p.sh("git reflog -1 --format='%H %gs'"), baseline.Commit+" commit: "+baselineSubject)
			p.equal("status", p.sh("git status --porcelain --ignore-submodules=dirty ."), "")
			p.equal("index flags", p.sh(flags), flagged)
			p.equal("staged content kept", baseline.Staged != "", kind == "partly-staged")
			p.sh("git fsck --strict")
			p.equal("second baseline", p.baseline(r), Baseline{Pending: Pending{Branch: p.sh("git branch --show-current")}})
		})
	}
}

func TestKindsThatCannotBeReadExactlyAreRefused(t *testing.T) {
	for kind, cause := range map[string]string{
		"autocrlf": "core.autocrlf", "eol-crlf": "eol=crlf", "filter": "filter=rot", "sparse": "sparse",
		"sparse-index": "sparse", "split-index": "split index", "sha256": "sha256",
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			refused(newKind(t, kind), cause)
		})
	}
	for script, cause := range map[string]string{
		"git config extensions.refStorage reftable":                                 "reftable",
		"git update-index --split-index":                                            "split",
		"echo '*.bin filter=lfs -text' >src/.gitattributes; commit attributes":      "filter=lfs",
		`printf '\xef\xbb\xbf# ends\r\n* text\r\n' >.gitattributes`:                 `"text"`,
		`printf '\xef\xbb\xbf[CORE] AutoCRLF\r\n' >x; git config include.path ../x`: "core.autocrlf",
	} {
		t.Run(cause, func(t *testing.T) { refused(newProject(t, script), cause) })
	}
	t.Run("ignored project", func(t *testing.T) {
		p := newProject(t, "echo scratch >.gitignore; mkdir -p scratch/app")
		p.dir += "/scratch/app"
		refused(p, "is ignored")
	})
}

func refused(p project, cause string) {
	p.Helper()
	before := p.bytesUnder(".")
	_, err := Open(p.Context(), p.dir, Options{Checkpoints: true})
	if !errors.As(err, new(*UnsupportedError)) || !strings.Contains(err.Error(), cause) {
		p.Fatalf("got %v, want a refusal that names %q", err, cause)
	}
	p.equal("files", p.bytesUnder("."), before)
}

func TestAttributesThatConvertNothingAreAccepted(t *testing.T) {
	p := newProject(t, `printf '# * text\n*.png binary -text\ntext linguist-generated\n' >.gitattributes`)
	p.equal("snapshot", p.snapshot(p.open()).Tree, p.gitsTree())
}

func TestIndexWithoutAChecksumIsRead(t *testing.T) {
	p := newProject(t, "echo more >>README.md")
	want := p.gitsTree()
	index := p.bytesUnder(".git")[p.dir+"/.git/index"]
	p.write(".git/index", index[:len(index)-20]+strings.Repeat("\x00", 20))
	p.equal("snapshot", p.snapshot(p.open()).Tree, want)
}

func TestGitDirsOfALinkedWorktreeAreBoth(t *testing.T) {
	p := newKind(t, "linked-worktree")
	p.equal("folders", strings.Join(p.open().GitDirs(), "\n"), p.sh("git rev-parse --path-format=absolute --git-dir --git-common-dir"))
}
