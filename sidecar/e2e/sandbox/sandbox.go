// Package sandbox gives tests a place to run real agent CLIs that is cut off from
// the machine's own CLIs, logins, variables and network. Only tests import it.
package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

// systemPrograms are all that a box borrows from the machine, where it has them.
const systemPrograms = `sh bash git node go
	awk base64 basename cat chmod cmp cp cut date diff dirname echo env expr false find
	grep head id kill ln ls mkdir mkfifo mktemp mv printf ps pwd readlink realpath rm
	rmdir sed seq sleep sort stat tail tee test touch tr true uname uniq wc which xargs yes`

const gitConfig = `[user]
	name = Test User
	email = test@example.invalid
[init]
	defaultBranch = main
`

// Box is a throw-away user account.
type Box struct {
	// Home holds nothing but a git identity.
	Home string
	// Bin is the only folder on PATH.
	Bin string
	// Env is a whole environment. It inherits nothing.
	Env []string

	t testing.TB
}

// New makes a box that lasts as long as the test.
func New(t testing.TB) *Box {
	t.Helper()
	root := shortTempDir(t)
	box := &Box{Home: filepath.Join(root, "home"), Bin: filepath.Join(root, "bin"), t: t}
	temp := filepath.Join(root, "tmp")
	for _, dir := range []string{box.Home, box.Bin, temp} {
		box.must(os.Mkdir(dir, 0o700))
	}
	box.must(os.WriteFile(filepath.Join(box.Home, ".gitconfig"), []byte(gitConfig), 0o600))
	box.Env = []string{
		"HOME=" + box.Home, "PATH=" + box.Bin, "TMPDIR=" + temp,
		"LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GOTOOLCHAIN=local", "GOPROXY=off",
		// Scripted agents talk to their test through files outside the project. Confine turns it on.
		protocol.EnvSandbox + "=off",
	}
	box.failOnRaces(root)
	for name := range strings.FieldsSeq(systemPrograms) {
		if path, err := exec.LookPath(name); err == nil {
			box.Link(name, path)
		}
	}
	return box
}

// Confine has AutoDev's own sandbox confine the box's agents and checks, as it does by default.
func (b *Box) Confine() { b.Unsetenv(protocol.EnvSandbox) }

// Setenv sets a variable in Env.
func (b *Box) Setenv(name, value string) {
	b.Unsetenv(name)
	b.Env = append(b.Env, name+"="+value)
}

// Unsetenv removes a variable from Env.
func (b *Box) Unsetenv(name string) {
	b.Env = slices.DeleteFunc(slices.Clone(b.Env), func(entry string) bool {
		return strings.HasPrefix(entry, name+"=")
	})
}

// Link puts the program at path on the box's PATH.
func (b *Box) Link(name, path string) {
	b.t.Helper()
	b.must(os.Symlink(path, filepath.Join(b.Bin, name)))
}

// linkPinned puts a program from the project's own node_modules on the box's PATH.
func (b *Box) linkPinned(name string) {
	b.t.Helper()
	root, err := ProjectRoot()
	b.must(err)
	// A confined agent could not follow a link by way of another folder in /tmp.
	path, err := filepath.EvalSymlinks(filepath.Join(root, "node_modules", ".bin", name))
	if err != nil {
		b.t.Fatalf("this test needs the project's own %s: run `npm ci` in %s", name, root)
	}
	b.Link(name, path)
}

// ProjectRoot is the checkout that the test was built from.
func ProjectRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "package-lock.json")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("cannot find the checkout, as the test has left its package's folder")
}

func (b *Box) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatalf("sandbox: %v", err)
	}
}

// shortTempDir leaves room for socket paths, which t.TempDir's long names do not.
func shortTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "box") //nolint:usetesting // See above.
	if err != nil {
		t.Fatalf("sandbox: %v", err)
	}
	t.Cleanup(func() {
		if err := os.RemoveAll(dir); err != nil {
			t.Logf("sandbox: %v", err)
		}
	})
	return dir
}
