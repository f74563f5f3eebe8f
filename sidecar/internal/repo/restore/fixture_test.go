package restore

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// checkout is a folder under test, and the run's folder beside it.
type checkout struct {
	*testing.T
	dir, runDir string
	// copies has its snapshots copy ignored and left-out files.
	copies bool
}

// files is all that a folder holds but .git: by path, its mode and bytes.
type files map[string]string

const maxFileBytes = 1000

// newCheckout makes a repository, runs script in it, and commits.
func newCheckout(t *testing.T, script string) checkout {
	t.Helper()
	c := checkout{T: t, dir: t.TempDir(), runDir: t.TempDir()}
	c.sh("git init -q --template=\n" + script + "\ngit add -A; git commit -q --allow-empty -m First")
	return c
}

func (c checkout) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatalf("%v", err)
	}
}

func (c checkout) equal(what string, got, want any) {
	c.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		c.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func (c checkout) refused(err error, cause string) {
	c.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		c.Fatalf("got %v, want an error that says %q", err, cause)
	}
}

func (c checkout) sh(script string) string {
	c.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(c.Context(), "bash", "-ec", script)
	cmd.Dir, cmd.Stderr = c.dir, &stderr
	cmd.Env = append(os.Environ(), "RUN="+c.runDir, "GIT_AUTHOR_NAME=Dev", "GIT_COMMITTER_NAME=Dev", "EMAIL=dev@example.invalid")
	out, err := cmd.Output()
	if err != nil {
		c.Fatalf("%s\n%v (these tests need bash and git)\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (c checkout) files() files {
	c.Helper()
	found := files{}
	c.ok(filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		name, _ := filepath.Rel(c.dir, path)
		if err != nil || name == "." {
			return err
		}
		if entry.IsDir() && (entry.Name() == ".git" || name == stagingFolder) {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		}
		found[filepath.ToSlash(name)] = fmt.Sprint(info.Mode(), " ", content)
		return err
	}))
	return found
}

// restorer has no cache, like a new process.
func (c checkout) restorer() *Restorer {
	c.Helper()
	r, err := repo.Open(c.Context(), c.dir, repo.Options{Checkpoints: true, Copies: c.copies, MaxFileBytes: maxFileBytes, Store: filepath.Join(c.runDir, "objects")})
	c.ok(err)
	return &Restorer{Repo: r, Run: "run", Record: c.record()}
}

func (c checkout) record() string { return filepath.Join(c.runDir, "restore.json") }

func (c checkout) checkpoint() protocol.Snapshot {
	c.Helper()
	r := c.restorer().Repo
	snapshot, err := r.Snapshot(c.Context())
	c.ok(err)
	c.ok(r.Keep(c.Context(), "run", 0, snapshot))
	return snapshot
}

func (c checkout) plan(to protocol.Snapshot) *Plan {
	c.Helper()
	plan, err := c.restorer().Plan(c.Context(), protocol.RestoreTarget{}, to)
	c.ok(err)
	return plan
}

func (c checkout) planUndo() *Plan {
	c.Helper()
	plan, err := c.restorer().PlanUndo(c.Context())
	c.ok(err)
	return plan
}

func (c checkout) apply(plan *Plan) (protocol.RestoreResult, error) {
	return plan.Apply(c.Context(), Witness{
		Begin: func() error { return nil },
		End:   func(context.Context, protocol.Snapshot) error { return nil },
	})
}

// applyWith calls event before the plan's nth change on disk, and reports whether there was one.
func (c checkout) applyWith(plan *Plan, n int, event func()) (happened bool, err error) {
	plan.restorer.reached = func() {
		if n--; n == -1 {
			happened = true
			event()
		}
	}
	_, err = c.apply(plan)
	return happened, err
}

func (c checkout) restore(to protocol.Snapshot) protocol.RestoreResult {
	c.Helper()
	result, err := c.apply(c.plan(to))
	c.ok(err)
	return result
}

func (c checkout) undo() {
	c.Helper()
	_, err := c.apply(c.planUndo())
	c.ok(err)
}
