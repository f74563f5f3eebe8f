package control_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestDoctorFindsFoldersThatARunCouldNotWriteIn(t *testing.T) {
	f := newFixture(t)
	f.write("config.json", "{}")
	f.must(exec.Command("git", "init", "-q", f.Project.Root).Run())
	// Root may write anywhere, so this thread gives that up, and ends with the test.
	runtime.LockOSThread()
	f.must(unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &new([2]unix.CapUserData)[0]))
	for _, dir := range []string{f.Project.Home(), filepath.Join(f.Project.Root, ".git"), filepath.Join(f.Project.Root, ".git", "objects")} {
		f.must(os.Chmod(dir, 0o500))
		f.wantProblem("cannot write in " + dir + " (permission denied)")
		f.must(os.Chmod(dir, 0o700))
	}
	f.wantProblem("")
}
