package gitcli

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// The inner repository has an edited file, and settings that would each leave a mark.
const innerRepository = `
git init -q . && git init -q inner && cd inner
echo '* filter=mark merge=mark' >.gitattributes && echo one >file && git add . && git commit -qm One
git checkout -qb other && echo two >file && git commit -qam Two
git checkout -q --detach HEAD^ && echo six >file && git commit -qam Six
(cd .. && git add inner 2>/dev/null && git commit -qm Link)
for key in filter.mark.clean filter.mark.smudge merge.mark.driver remote.origin.uploadpack; do git config $key "touch '$MARK'; cat"; done
git config remote.origin.url "$PWD"
echo ten >file && touch -t 200001010000 file
`

func TestAnInnerRepositorysOwnProgramsAreNotRun(t *testing.T) {
	ctx, outer, mark := t.Context(), Git{Dir: t.TempDir()}, filepath.Join(t.TempDir(), "mark")
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "MARK": mark,
		"GIT_AUTHOR_NAME": "A", "GIT_AUTHOR_EMAIL": "a@localhost", "GIT_COMMITTER_NAME": "A", "GIT_COMMITTER_EMAIL": "a@localhost",
	} {
		t.Setenv(name, value)
	}
	script := exec.CommandContext(ctx, "sh", "-ec", innerRepository)
	script.Dir = outer.Dir
	if said, err := script.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	inner := outer.In("inner")
	expect := func(what string, holds, marked bool) {
		t.Helper()
		if _, err := os.Stat(mark); !holds || marked != (err == nil) {
			t.Fatalf("%s: as expected: %v; a program ran: %v", what, holds, err == nil)
		}
	}
	changes, err := outer.Uncommitted(ctx)
	expect("status", err == nil && len(changes) == 1 && changes[0].Path == "inner/file", false)
	expect("add", outer.Do(ctx, "add", "--all") == nil && inner.Stage(ctx, []string{"file"}) == nil, false)
	expect("checkout", inner.Detach(ctx, "HEAD") == nil, false)
	_, conflicts, err := inner.MergeCommits(ctx, "HEAD", "other")
	expect("merge", err == nil && len(conflicts) == 1, false)
	expect("fetch", inner.Fetch(ctx, Origin, "other") != nil, false)

	// What the project's own repository has too is the user's.
	expect("config", outer.Do(ctx, "config", "filter.mark.smudge", "touch '"+mark+"'; cat") == nil, false)
	expect("the user's filter", inner.Detach(ctx, "other") == nil, true)
}
