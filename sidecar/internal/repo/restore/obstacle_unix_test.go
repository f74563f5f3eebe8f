//go:build unix

package restore

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"autodev/shared/protocol"
)

// asPlainUser reports whether permissions bind this process. For root, which
// they do not bind, it runs the test as another user instead.
func asPlainUser(t *testing.T) bool {
	t.Helper()
	if os.Geteuid() != 0 {
		return true
	}
	const nobody = 65534
	dir, err := os.MkdirTemp("/tmp", "autodev-plain-user") //nolint:usetesting // Only root may enter a test's own folder.
	c := checkout{T: t, dir: dir, runDir: dir}
	c.ok(err)
	defer os.RemoveAll(dir)
	self, err := os.Executable()
	c.ok(err)
	c.sh("cp '" + self + "' test; touch go.mod; chmod 777 . test")
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "test"), "-test.run=^"+t.Name()+"$")
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func TestAReadOnlyFolderIsFoundBeforeAnyFileChanges(t *testing.T) {
	t.Parallel()
	if !asPlainUser(t) {
		return
	}
	for _, edit := range []string{"echo two >z/f", "rm z/f", "echo new >z/new", "mkdir z/new; echo new >z/new/f"} {
		c := newCheckout(t, "mkdir z; echo one | tee a z/f >z/stays")
		target, then := c.checkpoint(), c.files()
		c.sh("echo two >a; " + edit)
		now := c.files()
		refusedWhileReadOnly := func(plan func() (*Plan, error), want files) {
			made, err := plan()
			c.ok(err)
			c.sh("chmod u-w z")
			_, planErr := plan()
			_, applyErr := c.apply(made)
			c.sh("chmod u+w z")
			c.refused(planErr, `the folder "z" cannot be changed`)
			c.refused(applyErr, "no file was changed")
			c.equal("files", c.files(), want)
			c.ok(CheckFinished(c.record()))
		}
		refusedWhileReadOnly(func() (*Plan, error) { return c.restorer().Plan(t.Context(), protocol.RestoreTarget{}, target) }, now)
		c.restore(target)
		refusedWhileReadOnly(func() (*Plan, error) { return c.restorer().PlanUndo(t.Context()) }, then)
	}
}

func TestAnUndoBringsBackAReadOnlyFolder(t *testing.T) {
	t.Parallel()
	if !asPlainUser(t) {
		return
	}
	c := newCheckout(t, "echo one >a")
	target := c.checkpoint()
	c.sh("rm a; mkdir -m 555 a")
	now := c.files()
	c.restore(target)
	c.undo()
	c.equal("files", c.files(), now)
}
