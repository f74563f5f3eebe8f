package repo

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// project is a folder under test.
type project struct {
	testing.TB
	dir string
}

// newProject makes a repository with one commit, then runs script in it.
func newProject(t testing.TB, script string) project {
	t.Helper()
	return newProjectIn(t, "sha1", script)
}

func newProjectIn(t testing.TB, objectFormat, script string) project {
	t.Helper()
	p := project{t, t.TempDir()}
	p.sh(`git init -q -b main --object-format=` + objectFormat + `; git config user.name Dev; git config user.email dev@example.invalid
		mkdir src; echo one >src/a.txt; echo readme >README.md; commit first
		` + script)
	return p
}

func newKind(t *testing.T, kind string) project {
	t.Helper()
	return project{t, repotest.Build(t, kind)}
}

func (p project) sh(script string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "bash", "-ec", `commit() { git add -A; git commit -q --allow-empty -m "$1"; }`+"\n"+script)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = p.dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		p.Fatalf("%s\n%v (these tests need bash and git)\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (p project) write(path, content string) {
	p.Helper()
	path = filepath.Join(p.dir, path)
	p.ok(os.MkdirAll(filepath.Dir(path), 0o755))
	p.ok(os.WriteFile(path, []byte(content), 0o644))
}

func (p project) ok(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) equal(what string, got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func (p project) open() *Repo { return p.openWith(Options{Checkpoints: true, Store: p.TempDir()}) }

func (p project) openWith(options Options) *Repo {
	p.Helper()
	r, err := Open(p.Context(), p.dir, options)
	p.ok(err)
	p.Cleanup(func() { p.ok(r.Close()) })
	return r
}

func (p project) snapshot(r *Repo) protocol.Snapshot {
	p.Helper()
	s, err := r.Snapshot(p.Context())
	p.ok(err)
	return s
}

func (p project) baseline(r *Repo) Baseline {
	p.Helper()
	b, err := r.Baseline(p.Context())
	p.ok(err)
	return b
}

// gitsTree is what `git add -A` makes of the project's folder, on a copy of the index.
func (p project) gitsTree(pathspecs ...string) string {
	p.Helper()
	return p.sh(`index=$(git rev-parse --path-format=absolute --git-path index)
		[ ! -f "$index" ] || cp -p "$index" "$index.judge"
		export GIT_INDEX_FILE=$index.judge
		git add -A .` + strings.Join(pathspecs, " ") + `; git write-tree --prefix="$(git rev-parse --show-prefix)"; rm "$index.judge"`)
}

// bytesUnder reads every file in a folder.
func (p project) bytesUnder(dir string) map[string]string {
	p.Helper()
	files := map[string]string{}
	p.ok(filepath.WalkDir(filepath.Join(p.dir, dir), func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}
