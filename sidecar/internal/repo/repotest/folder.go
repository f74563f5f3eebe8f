package repotest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"autodev/sidecar/internal/repo/disk"
)

// Folder is a folder under test.
type Folder struct {
	testing.TB
	Dir string
}

// New makes a repository with one commit, then runs script in it.
func New(t testing.TB, objectFormat, script string) Folder {
	t.Helper()
	p := Folder{t, t.TempDir()}
	p.Sh(`git init -q -b main --object-format=` + objectFormat + `; git config user.name Dev; git config user.email dev@example.invalid
		mkdir src; echo one >src/a.txt; echo readme >README.md; commit first
		` + script)
	return p
}

// Sh runs a bash script there, in which `commit MESSAGE` commits all.
func (p Folder) Sh(script string) string {
	p.Helper()
	cmd := exec.CommandContext(p.Context(), "bash", "-ec", `commit() { git add -A; git commit -q --allow-empty -m "$1"; }`+"\n"+script)
	var stderr bytes.Buffer
	cmd.Dir, cmd.Stderr = p.Dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		p.Fatalf("%s\n%v (these tests need bash and git)\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Write makes a file.
func (p Folder) Write(path, content string) {
	p.Helper()
	path = filepath.Join(p.Dir, path)
	p.OK(os.MkdirAll(filepath.Dir(path), 0o755))
	p.OK(os.WriteFile(path, []byte(content), 0o644))
}

// OK ends the test at an error.
func (p Folder) OK(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

// Equal ends the test at a difference.
func (p Folder) Equal(what string, got, want any) {
	p.Helper()
	if !reflect.DeepEqual(got, want) {
		p.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// Settle waits until the files are old enough for a scan to trust their stat.
func (p Folder) Settle() {
	p.Helper()
	newest, err := disk.Lstat(p.TempDir())
	p.OK(err)
	for deadline := time.Now().Add(time.Minute); !newest.SettledBy(time.Now().UnixNano()); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("the newest file never settled: %+v", newest)
		}
	}
}
