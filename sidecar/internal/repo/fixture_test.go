package repo

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/repotest"
)

func TestMain(m *testing.M) { repotest.Main(m) }

// project is a folder that repo is opened on.
type project struct{ repotest.Folder }

func projectAt(t testing.TB, dir string) project { return project{repotest.Folder{TB: t, Dir: dir}} }

func newProjectIn(t testing.TB, objectFormat, script string) project {
	return project{repotest.New(t, objectFormat, script)}
}

// newProject makes a repository with one commit, then runs script in it.
func newProject(t testing.TB, script string) project {
	t.Helper()
	return newProjectIn(t, "sha1", script)
}

func newKind(t *testing.T, kind string) project {
	t.Helper()
	return projectAt(t, repotest.Build(t, kind))
}

func (p project) open() *Repo { return p.openWith(Options{Checkpoints: true, Store: p.TempDir()}) }

func (p project) openWith(options Options) *Repo {
	p.Helper()
	r, err := Open(p.Context(), p.Dir, options)
	p.OK(err)
	p.Cleanup(func() { p.OK(r.Close()) })
	return r
}

func (p project) snapshot(r *Repo) protocol.Snapshot {
	p.Helper()
	s, err := r.Snapshot(p.Context())
	p.OK(err)
	return s
}

func (p project) baseline(r *Repo) Baseline {
	p.Helper()
	b, err := r.Baseline(p.Context())
	p.OK(err)
	return b
}

// gitsTree is what `git add -A` makes of the project's folder, on a copy of the index.
func (p project) gitsTree(pathspecs ...string) string {
	p.Helper()
	return p.Sh(`index=$(git rev-parse --path-format=absolute --git-path index)
		[ ! -f "$index" ] || cp -p "$index" "$index.judge"
		export GIT_INDEX_FILE=$index.judge
		git add -A .` + strings.Join(pathspecs, " ") + `; git write-tree --prefix="$(git rev-parse --show-prefix)"; rm "$index.judge"`)
}

// bytesUnder reads every file in a folder.
func (p project) bytesUnder(dir string) map[string]string {
	p.Helper()
	files := map[string]string{}
	p.OK(filepath.WalkDir(filepath.Join(p.Dir, dir), func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		files[path] = string(data)
		return err
	}))
	return files
}
