package direct_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"autodev/sidecar/internal/repo/direct"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// branches leaves main with a branch for each kind of change. Some are dated before their parents.
const branches = `
from() { git checkout -q -b "$2" "$1"; eval "$3"; commit "$2"; }
from main adds 'echo new >src/b.txt; echo new >top.txt'
from main edits 'echo two >src/a.txt; chmod +x README.md'
from main moves 'git mv src lib'
from main renames 'git mv README.md READ.md'
from main deletes 'rm README.md'
from main swaps 'rm -r src README.md; ln -s there src; mkdir README.md; echo in >README.md/x'
from main links 'mkdir inner; git update-index --add --cacheinfo 160000,$(git rev-parse main),inner'
git gc -q
GIT_COMMITTER_DATE='2001-01-01 00:00Z' from adds early 'echo more >src/c.txt'
from early merges 'git merge -q --no-commit edits'
from edits crosses 'git merge -q --no-commit early'
git worktree add -q --detach ../linked links`

// answers asks git all that a Direct may answer about two commits.
func answers(t *testing.T, g gitcli.Git, one, other string) string {
	said := func(answer any, err error) string { return fmt.Sprintln(answer, err != nil) }
	ctx := t.Context()
	return said(g.MergeBase(ctx, one, other)) + said(g.IsAncestor(ctx, one, other)) + said(g.Diff(ctx, one, other)) +
		said(g.History(ctx, one, other)) + said(g.MergedTree(ctx, one, other))
}

func TestEveryAnswerIsGits(t *testing.T) {
	p := repotest.New(t, "sha1", branches)
	git := gitcli.Git{Dir: p.Dir}
	quick := direct.For(git)
	names := strings.Fields(p.Sh("git for-each-ref --format='%(refname)' refs/heads"))
	for i, one := range names {
		for _, other := range names[i:] {
			p.Equal(one+" and "+other, answers(t, quick, one, other), answers(t, git, one, other))
		}
	}
	for _, standIn := range []string{"git replace --graft early main", "git pack-refs --all; rm -rf .git/refs/replace", "git replace -d $(git rev-parse early); git rev-parse early >.git/shallow"} {
		p.Sh(standIn)
		p.Equal(standIn, answers(t, quick, "refs/heads/adds", "refs/heads/early"), answers(t, git, "refs/heads/adds", "refs/heads/early"))
	}
}

func TestATasksQuestionsStartNoGit(t *testing.T) {
	p, ctx := repotest.New(t, "sha1", branches), t.Context()
	git := gitcli.Git{Dir: p.Sh("cd ../linked; pwd -P")}
	const ours, theirs = "refs/heads/edits", "refs/heads/early"
	ask := func(g gitcli.Git) (all []any) {
		note := func(answer any, err error) {
			p.OK(err)
			all = append(all, answer)
		}
		for _, name := range []string{"HEAD", "HEAD^{tree}", ours + "^{commit}", ours + ":README.md", ours + ":absent", "refs/heads/absent"} {
			note(g.Resolve(ctx, name))
		}
		for _, name := range []string{"index", "modules", "worktrees", "refs/heads/new.lock", "autodev-own"} {
			note(g.Path(ctx, name))
		}
		note(g.Links(ctx))
		note(g.Branch(ctx))
		note(g.ChangedPaths(ctx, ours, theirs))
		note(g.DiffEach(ctx, []string{g.Commit(ctx, ours), g.Commit(ctx, theirs)}))
		tree, err := g.MergedTree(ctx, ours, theirs)
		note(tree, err)
		commit, err := g.As("AUTHOR", "Zoë O'Neil", "z@example.invalid").CommitTree(ctx, tree, "Merge", g.Commit(ctx, ours), g.Commit(ctx, theirs))
		p.OK(err)
		p.OK(g.EachObject(ctx, []string{commit}, 1000, func(_, content string) error {
			all = append(all, regexp.MustCompile(`> \d+ `).ReplaceAllString(content, "> TIME "))
			return nil
		}))
		return all
	}
	var got []any
	t.Run("with no git program", func(t *testing.T) {
		t.Setenv("PATH", "")
		p.TB = t
		got = ask(direct.For(git))
	})
	p.TB = t
	p.Sh("git fsck --strict")
	p.Equal("answers", got, ask(git))
}

func TestAnEntryCannotHideAnotherOfItsName(t *testing.T) {
	p := repotest.New(t, "sha1", "")
	commit := p.Sh(`hidden=$(echo hidden | git hash-object -w --stdin)
		git commit-tree -p HEAD -m Twice $({ printf '100644 blob %s\tREADME.md\n' $hidden; git ls-tree HEAD; } | git mktree)`)
	git := gitcli.Git{Dir: p.Dir}
	p.Equal("answers", answers(t, direct.For(git), "HEAD", commit), answers(t, git, "HEAD", commit))
}

func TestFilesAreStagedAsByGitOrLeftToIt(t *testing.T) {
	p := repotest.New(t, "sha1", "mkdir crlf; echo '* text' >crlf/.gitattributes; ln -s src link; commit second")
	git := direct.For(gitcli.Git{Dir: p.Dir})
	for edit, isPlain := range map[string]bool{
		"true": true,
		"mkdir -p new/deep; echo 1 >new/deep/a; echo 2 >new/b; echo 3 >src.txt; echo 4 >src/a.txt; chmod +x README.md": true,
		"rm -r src":                                 true,
		"rm -r src; echo file >src":                 false,
		"rm README.md; mkdir README.md; touch $_/a": false,
		"mv src moved; ln -s moved src":             false,
		"rm link; echo file >link":                  false,
		`printf 'a\r\n' >crlf/a`:                    false,
		`git update-index --assume-unchanged crlf/.gitattributes; rm $_; printf 'a\r\n' >crlf/a`: false,
		"git config core.fileMode false; touch new; chmod +x new":                                false,
	} {
		paths := strings.Fields(p.Sh(edit + "; git ls-files --modified --others"))
		tree, ok := git.TreeWith("HEAD", paths)
		want := p.Sh("git add -A; git write-tree; git config core.fileMode true; rm .git/index; git reset -q --hard $(git rev-parse HEAD); git clean -qfd")
		if p.Equal(edit, ok, isPlain); ok {
			p.Equal(edit, tree, want)
		}
	}
	p.Sh("git fsck --strict")
}

func TestAFolderThatIsGoneKeepsTheFilesThatAreNotStaged(t *testing.T) {
	p := repotest.New(t, "sha1", "echo kept >src/kept.txt; commit second; git update-index --assume-unchanged src/kept.txt; rm -r src")
	git := gitcli.Git{Dir: p.Dir}
	changes, err := git.Uncommitted(t.Context())
	p.OK(err)
	var paths []string
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	tree, ok := direct.For(git).TreeWith("HEAD", paths)
	p.Equal("staged directly", ok, true)
	p.Equal("tree", tree, p.Sh("git add -A; git write-tree"))
}

func TestAnAttributesFileThatOursLacksMergesNothing(t *testing.T) {
	p := repotest.New(t, "sha1", `echo '*.md text' >.gitattributes; seq 9 >src/a.txt; commit lines
		for edit in 1s/1/one/ 1s/1/uno/ 9s/9/nine/; do git checkout -q --detach main; seq 9 | sed $edit >src/a.txt; commit edit; git tag $(basename $edit); done`)
	git := direct.For(gitcli.Git{Dir: p.Dir})
	_, err := git.MergedTree(t.Context(), "one", "nine")
	p.OK(err)
	for _, script := range []string{"echo '* merge=union' >src/.gitattributes", "echo src/.gitattributes >.gitignore"} {
		p.Sh(script)
		_, err = git.MergedTree(t.Context(), "one", "uno")
		p.Equal(script+": refused", err != nil, true)
	}
}

func TestAMergeApartGoesByTheAttributesOfOursAlone(t *testing.T) {
	p := repotest.New(t, "sha1", `echo 'b.txt merge=union' >src/.gitattributes; commit attributes
		for side in ours theirs; do git checkout -q --detach main; echo $side >src/a.txt; echo $side >src/b.txt; commit $side; git tag $side; done
		git checkout -q main~; echo 'a.txt merge=union' >.gitattributes`)
	git := gitcli.Git{Dir: p.Dir}
	_, conflicts, err := git.Apart().MergeCommits(t.Context(), "ours", "theirs")
	p.OK(err)
	p.Equal("apart", conflicts, []string{"src/a.txt"})
	_, conflicts, err = git.MergeCommits(t.Context(), "ours", "theirs")
	p.OK(err)
	p.Equal("in the checkout", conflicts, []string{"src/b.txt"})
}

func TestAHistoryHasTheFilesOfACommitWithNoParent(t *testing.T) {
	p := repotest.New(t, "sha1", `git checkout -q --orphan other; git rm -qrf .; echo own >local; commit other
		git merge -q --allow-unrelated-histories -m merge main`)
	history, err := gitcli.Git{Dir: p.Dir}.History(t.Context(), "main", "other")
	p.OK(err)
	p.Equal("paths", gitcli.PathsOf(history), []string{"local"})
}

func TestALinkThatBecomesAFolderIsComparedAsByGit(t *testing.T) {
	p := repotest.New(t, "sha1", `git update-index --add --cacheinfo 160000,$(git rev-parse main),inner; git commit -qm link; git branch link
		git rm -q --cached inner; mkdir inner; echo in >inner/x; commit files`)
	git := gitcli.Git{Dir: p.Dir}
	p.Equal("answers", answers(t, direct.For(git), "refs/heads/link", "HEAD"), answers(t, git, "refs/heads/link", "HEAD"))
}
