package repo

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/repotest"
)

// userState is all that a checkpoint must leave as it was.
const userState = `git --no-optional-locks status --porcelain=v2 --branch; git stash list; cksum "$(git rev-parse --git-path index)" || true`

// rawTree is gitsTree with no conversion, index flag or sparse checkout in the way.
func (p project) rawTree() string {
	p.Helper()
	return p.Sh(`info=$(git rev-parse --path-format=absolute --git-common-dir)/info; mkdir -p "$info"
		echo '* -text -filter -ident -working-tree-encoding' >"$info/attributes"
		git ls-files --stage --full-name -z :/ >"$info/listed"
		export GIT_INDEX_FILE=$info/judge; git="git -c core.sparseCheckout=false -c index.sparse=false -c core.splitIndex=false"
		$git update-index -z --index-info <"$info/listed"
		$git add -A .; $git write-tree --prefix="$(git rev-parse --show-prefix)"; rm "$info"/{attributes,listed,judge}`)
}

// keepsTheBytesOnDisk compares a checkpoint with rawTree. One in the private
// store may be of another hash, and has files where git has only a link.
func (p project) keepsTheBytesOnDisk(r *Repo, name string, s protocol.Snapshot) {
	p.Helper()
	p.Sh("git fsck --strict")
	if !r.isPrivate() {
		p.Equal(name, p.Sh("git rev-parse refs/autodev/"+name+":"), p.rawTree())
		return
	}
	const list = "ls-tree -r --full-tree --format='%(objectmode) %(objectsize) %(path)' "
	got, want := p.Sh("git --git-dir "+r.viewDir()+" "+list+s.Tree), p.Sh("git "+list+p.rawTree())
	for _, link := range regexp.MustCompile(`160000 - (.*)`).FindAllStringSubmatch(want, -1) {
		got = regexp.MustCompile(`(\d+ \d+ `+link[1]+`/.*\n)+`).ReplaceAllString(got, link[0]+"\n")
	}
	p.Equal(name, got, want)
	p.Equal("refs", p.Sh("git for-each-ref refs/autodev/run"), "")
}

// gitFiles reads every file that git keeps for the repository.
func (p project) gitFiles() map[string]string {
	p.Helper()
	return projectAt(p.TB, p.Sh("git rev-parse --path-format=absolute --git-common-dir")).bytesUnder(".")
}

// agreesWithGit takes a project with uncommitted changes through a run's start and one turn.
func (p project) agreesWithGit() Baseline {
	ctx, untouched := p.Context(), p.gitFiles()
	private := p.openWith(Options{Store: p.TempDir()})
	unkept := p.snapshot(private)
	p.OK(private.Pin(ctx, "run/0", unkept))
	r := p.open()
	pending, err := r.Pending(ctx)
	p.OK(err)
	p.Equal(".git with checkpoints off", maps.Equal(p.gitFiles(), untouched), true)

	before, start := p.Sh(userState), p.snapshot(r)
	p.OK(r.Keep(ctx, "run", 0, start))
	p.Equal("snapshot with checkpoints off", unkept, start)
	p.Equal("state after a checkpoint", p.Sh(userState), before)
	p.keepsTheBytesOnDisk(r, "run/0", start)

	if operation := r.Unfinished(); operation != "" {
		untouched = p.bytesUnder(".")
		_, err = r.Baseline(ctx)
		p.Equal("refusal", err, &UnfinishedError{Operation: operation})
		p.Equal("files after a refusal", maps.Equal(p.bytesUnder("."), untouched), true)
		return Baseline{}
	}
	const flags = "git ls-files -v | grep -v ^H || true"
	without := ""
	if len(pending.LeftOut) > 0 {
		without = " :!" + pending.LeftOut[0].Path // a nested repository
	}
	want, flagged := p.gitsTree(without), p.Sh(flags)
	baseline := p.baseline(r)
	p.Equal("baseline", p.Sh("git rev-parse HEAD:./"), want)
	p.Equal("changes", baseline.Pending, pending)
	p.Equal("reflog", p.Sh("git reflog -1 --format='%H %gs'"), baseline.Commit+" "+"commit: "+BaselineSubject)
	p.Equal("status", p.Sh("git status --porcelain --ignore-submodules=dirty ."+without), "")
	p.Equal("index flags", p.Sh(flags), flagged)
	p.Equal("second baseline", p.baseline(r), Baseline{Pending: Pending{Branch: p.Sh("git branch --show-current"), LeftOut: pending.LeftOut}})
	base := p.snapshot(r)
	p.Equal("files after the baseline", base.Tree, start.Tree)
	p.Equal("credit for the baseline", p.hasNewCommit(r, start, base), false)
	p.takesATurn(r, base)
	return baseline
}

func (p project) takesATurn(r *Repo, base protocol.Snapshot) {
	ctx := p.Context()
	p.Sh(`printf 'work\r\nand\n' >work.txt; git add work.txt
		git -c user.name=Agent -c user.email=agent@example.invalid commit -q --no-verify --no-gpg-sign -m work work.txt`)
	now := p.snapshot(r)
	p.OK(r.Keep(ctx, "run", 1, now))
	p.Equal("credit for a commit", p.hasNewCommit(r, base, now), true)
	p.Sh("git gc -q --prune=now")
	p.keepsTheBytesOnDisk(r, "run/1", now)
	p.Equal("bytes", p.read(r, now, "work.txt"), "work\r\nand\n")
	captured, err := r.Capture(ctx, []string{"work.txt"})
	p.OK(err)
	differences, err := r.Differences(ctx, base.Tree, now.Tree)
	p.OK(err)
	alone, err := r.Differences(ctx, "", captured)
	p.OK(err)
	p.Equal("differences", differences, alone)
	p.OK(r.Unpin(ctx, "run/0", "run/never"))
	pins, err := r.Pins(ctx, "run/")
	p.OK(err)
	p.Equal("pins", len(pins), 1)
	p.Equal("pin", pins[0].Snapshot, now)
}

func (p project) hasNewCommit(r *Repo, since, now protocol.Snapshot) bool {
	p.Helper()
	found, err := r.HasNewCommit(p.Context(), since, now)
	p.OK(err)
	return found
}

func TestEveryKindAgreesWithGit(t *testing.T) {
	for _, kind := range repotest.Kinds() {
		if testing.Short() && !slices.Contains([]string{"plain", "autocrlf", "sha256"}, kind) {
			continue
		}
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := newKind(t, kind)
			ignored, err := p.open().Ignores(t.Context(), nil, []string{".env", "README.md"})
			p.OK(err)
			p.Equal("ignored", ignored, []bool{true, false})
			baseline := p.agreesWithGit()
			p.Equal("refused", baseline.Commit == "", kind == "merge-conflict" || kind == "rebase")
			p.Equal("staged content kept", baseline.Staged != "", kind == "partly-staged")
		})
	}
}

func TestKindsAgreeWithGitWhenItsProgramDoesTheStaging(t *testing.T) {
	skipShort(t)
	for kind := range strings.FieldsSeq("submodule intent-to-add partly-staged skip-worktree file-dir-swap gpgsign no-identity") {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			p := newKind(t, kind)
			p.Sh("echo '* text=auto' >.gitattributes; git config core.safecrlf false")
			p.Equal("staged content kept", p.agreesWithGit().Staged != "", kind == "partly-staged")
		})
	}
}

func TestOtherFormatsAgreeWithGitOnAwkwardTrees(t *testing.T) {
	skipShort(t)
	for kind := range strings.FieldsSeq("no-commits detached linked-worktree odd-names subfolder") {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			projectAt(t, repotest.Build(t, kind, "GIT_DEFAULT_HASH=sha256", "GIT_DEFAULT_REF_FORMAT=reftable")).agreesWithGit()
		})
	}
}

func TestATreelessCloneAgreesWithGit(t *testing.T) {
	skipShort(t)
	t.Parallel()
	origin := newProject(t, `echo two >src/a.txt; commit second; git config uploadpack.allowFilter true
		git clone -q --filter=tree:0 "file://$PWD" clone; echo edited >clone/src/a.txt`)
	projectAt(t, origin.Dir+"/clone").agreesWithGit()
}

func skipShort(t *testing.T) {
	if testing.Short() {
		t.Skip("runs git many times")
	}
}

func TestEverySourceOfConversionIsFound(t *testing.T) {
	for name, script := range map[string]string{
		"a BOM and CRLF":      `printf '\xef\xbb\xbf# ends\r\n* text\r\n' >.gitattributes`,
		"an ignored file":     `echo '* text' >src/.gitattributes; echo .gitattributes >.gitignore`,
		"a file only staged":  `echo '* text' >src/.gitattributes; git add src; git update-index --skip-worktree src/.gitattributes; rm src/.gitattributes`,
		"the user's file":     `echo '* eol=lf' >.git/mine; git config core.attributesFile "$PWD/.git/mine"`,
		"an included setting": `printf '\xef\xbb\xbf[CORE] AutoCRLF = input\r\n' >.git/more; git config include.path more`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, script+`; printf 'a\r\n' | tee src/old.txt >src/new.txt; git add src/old.txt; `+oldEntries)
			r := p.open()
			p.Equal("bytes", p.read(r, p.snapshot(r), "src/old.txt"), "a\r\n")
			p.baseline(r)
			p.Equal("committed", p.Sh("git show HEAD:src/new.txt"), "a")
		})
	}
}

func TestGitsProgramLeavesOutWhatBaselinesDo(t *testing.T) {
	p := newProject(t, `echo '* text=auto' >.gitattributes; git config core.safecrlf true; printf 'a\r\nb\n' >mixed.txt
		seq 1000 >'[big].bin'; touch b.bin .env.local git~1; mkfifo pipe; git init -q empty`)
	baseline := p.baseline(p.openWith(Options{Checkpoints: true, MaxFileBytes: 1024}))
	p.Equal("left out", len(baseline.LeftOut), 4)
	p.Equal("committed", p.Sh("git show --format='%an %cn' --name-only"), "Dev AutoDev\n\n.gitattributes\nb.bin\nmixed.txt")
}

func TestGitsProgramLeavesAloneWhatIsOutsideTheProject(t *testing.T) {
	top := newProject(t, "git config core.autocrlf input; echo src >.gitignore; echo staged >README.md; git add .; echo two >src/a.txt; touch src/ignored")
	p := projectAt(t, top.Dir+"/src")
	p.Equal("changes", p.baseline(p.open()).Changes, []protocol.Change{{Path: "a.txt", Kind: protocol.Modified}})
	p.Equal("status", top.Sh("git status --porcelain"), "A  .gitignore\nM  README.md")
}

func TestAFailingFilterRefusesTheBaselineAndChangesNothing(t *testing.T) {
	p := newProject(t, "git config filter.broken.clean false; git config filter.broken.required true; echo '*.bin filter=broken' >.gitattributes; echo x >a.bin")
	before := p.Sh(userState)
	_, err := p.open().Baseline(t.Context())
	p.Equal("filter is named", err != nil && strings.Contains(err.Error(), "broken"), true)
	p.Equal("state", p.Sh(userState+"; find .git -name '*.lock'"), before)
}

func TestOnlyKindsThatNeedGitsProgramAskForIt(t *testing.T) {
	plain := newProject(t, `printf '# * text\n*.png binary -text\ntext linguist-generated\n' >.gitattributes`)
	converted := newProject(t, "echo '* text=auto' >.gitattributes")
	t.Setenv("PATH", "")
	plain.baseline(plain.open())
	_, err := converted.open().Baseline(t.Context())
	converted.Equal("says where to get git", err != nil && strings.Contains(err.Error(), "git-scm.com"), true)
}

func TestAFolderOutsideAnyWorkTreeIsComparedByItsContents(t *testing.T) {
	for name, script := range map[string]string{
		"no repository":     "rm -rf .git",
		"an ignored folder": "echo app >.gitignore",
		"a bare repository": "git config core.bare true",
		"another work tree": `git config core.worktree "$PWD/src"`,
	} {
		t.Run(name, func(t *testing.T) {
			top := newProject(t, "mkdir app; echo '*.log' >app/.gitignore;"+script)
			p, before := projectAt(t, top.Dir+"/app"), top.bytesUnder(".")
			r := p.open()
			p.Equal("is a repository", r.IsRepository(), false)
			p.Equal("baseline", p.baseline(r), Baseline{})
			start := p.snapshot(r)
			p.Sh("echo new | tee new.txt >new.log")
			now := p.snapshot(r)
			p.OK(r.Keep(t.Context(), "run", 1, now))
			changes, err := r.Changes(t.Context(), start, now)
			p.OK(err)
			p.Equal("changes", changes, []protocol.Change{{Path: "new.txt", Kind: protocol.Added}})
			p.Sh("rm new.*")
			p.Equal("files", top.bytesUnder("."), before)
		})
	}
}

func TestASubmoduleOfAnotherFormatIsRead(t *testing.T) {
	p := newProject(t, "")
	p.OK(os.Rename(repotest.Build(t, "reftable"), filepath.Join(p.Dir, "inner")))
	p.Sh("git config -f .gitmodules submodule.inner.path inner")
	r, want := p.open(), p.gitsTree()
	p.baseline(r)
	p.Equal("baseline", p.Sh("git rev-parse HEAD:"), want)
	p.Equal("snapshot", p.read(r, p.snapshot(r), "inner/README.md"), p.Sh("cat inner/README.md")+"\n")
}

func TestACherryPickInAReftableIsUnfinished(t *testing.T) {
	p := newKind(t, "reftable")
	p.Sh("commit dirty; git revert --no-edit HEAD; git cherry-pick HEAD || true")
	p.Equal("operation", p.open().Unfinished(), "cherry-pick")
}

func TestASharedRepositoryStaysUsableByItsGroup(t *testing.T) {
	p := newProject(t, "git config core.sharedRepository group; chmod -R g+rwX .git; echo new >new.txt")
	r := p.open()
	p.baseline(r)
	p.OK(r.Keep(t.Context(), "run", 0, p.snapshot(r)))
	p.Equal("closed to the group", p.Sh("find .git ! -perm -g+r -o -perm -u+w ! -perm -g+w"), "")
}

func TestIndexWithoutAChecksumIsRead(t *testing.T) {
	p := newProject(t, "echo more >>README.md")
	want := p.gitsTree()
	index := p.bytesUnder(".git")[p.Dir+"/.git/index"]
	p.Write(".git/index", index[:len(index)-20]+strings.Repeat("\x00", 20))
	p.Equal("snapshot", p.snapshot(p.open()).Tree, want)
}

func TestGitDirsOfALinkedWorktreeAreBoth(t *testing.T) {
	p := newKind(t, "linked-worktree")
	p.Equal("folders", strings.Join(p.open().GitDirs(), "\n"), p.Sh("git rev-parse --path-format=absolute --git-dir --git-common-dir"))
}
