package workspace_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/repotest"
	"autodev/sidecar/internal/workspace"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// checkout is a folder that a test edits and runs git in.
type checkout struct {
	*testing.T
	dir string
}

func (c checkout) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c checkout) equal(got, want any) {
	c.Helper()
	if got != want {
		c.Fatalf("got %#v, want %#v", got, want)
	}
}

func (c checkout) git(args ...string) string {
	c.Helper()
	output, err := gitcli.Git{Dir: c.dir}.WithIdentity(c.Context()).Run(c.Context(), args...)
	c.must(err)
	return output
}

// write takes names and contents in turn.
func (c checkout) write(files ...string) {
	c.Helper()
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(c.dir, files[i])
		c.must(os.MkdirAll(filepath.Dir(path), 0o700))
		c.must(os.WriteFile(path, []byte(files[i+1]), 0o600))
	}
}

func (c checkout) read(name string) string {
	content, err := os.ReadFile(filepath.Join(c.dir, name))
	if err != nil {
		return "absent"
	}
	return string(content)
}

func (c checkout) commit(files ...string) string {
	c.Helper()
	c.write(files...)
	c.git("add", "--all")
	c.git("commit", "-qm", "Edit")
	return c.git("rev-parse", "HEAD")
}

// history lists the files that the commits from base to tip touch.
func (c checkout) history(base, tip string) string {
	return strings.Join(strings.Fields(c.git("log", "--format=", "--name-only", base+".."+tip)), " ")
}

type lead struct {
	checkout
	target *workspace.Target
}

func newLead(t *testing.T) lead {
	if testing.Short() {
		t.Skip("runs git many times")
	}
	c := checkout{t, t.TempDir()}
	c.git("init", "-q", "-b", "main")
	c.commit("a", "one\n", "b", "one\n", "app/c", "one\n", ".gitignore", "*.log\n")
	return openLead(c)
}

func openLead(c checkout) lead {
	target, err := workspace.OpenTarget(c.Context(), c.dir, "", repo.Options{})
	c.must(err)
	return lead{c, target}
}

type testLane struct {
	checkout
	lane workspace.Lane
}

func (l lead) name(task string) testLane {
	lane := l.target.Lane(filepath.Join(l.TempDir(), task), "autodev/"+task)
	return testLane{checkout{l.T, lane.Dir}, lane}
}

func (l lead) launch(task string, setup workspace.Setup) testLane {
	l.Helper()
	lane := l.name(task)
	l.must(lane.lane.Make(l.Context(), setup))
	return lane
}

func (l testLane) done(files ...string) string {
	l.Helper()
	l.write(files...)
	commit, _, err := l.lane.Commit(l.Context(), "Do the task")
	l.must(err)
	return commit
}

func (l lead) merged(commit string) (string, error) {
	l.Helper()
	tip, err := l.target.Tip(l.Context())
	l.must(err)
	return l.target.Merge(l.Context(), tip, commit, filepath.Join(l.TempDir(), "merge"), "Merge")
}

func (l lead) land(commit string) error {
	l.Helper()
	merged, err := l.merged(commit)
	l.must(err)
	return l.target.Land(l.Context(), merged)
}
