package repo

import (
	"flag"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

var startsIn = flag.String("starts-in", "", "play the start of a run in this folder, to be killed")

// startRun is what the start of a run asks of git.
func startRun(t testing.TB, dir, store string) error {
	r, err := Open(t.Context(), dir, Options{Checkpoints: true, Store: store})
	if err != nil {
		return err
	}
	if _, err := r.Baseline(t.Context()); err != nil {
		return err
	}
	s, err := r.Snapshot(t.Context())
	if err != nil {
		return err
	}
	return r.Keep(t.Context(), "run", 0, s)
}

// uncommittedWork has content that is only staged, and content that is only on disk.
const uncommittedWork = "echo staged >README.md; git add .; echo edited >README.md;"

// losesNothing holds at any moment of a start, however it ended.
func (p project) losesNothing() {
	p.Helper()
	p.Equal("work", p.Sh(`git fsck --strict --no-dangling >&2; cat README.md; git log --format=%s | grep -x first
		for kept in "" $(git for-each-ref --format='%(refname)' refs/autodev/staged); do git show "$kept:README.md"; done | grep -x -m1 staged`),
		"edited\nfirst\nstaged")
}

// startsAgain requires that the next start finishes the job, and leaves no lock.
func (p project) startsAgain(store string) {
	p.Helper()
	p.OK(startRun(p, p.Dir, store))
	p.losesNothing()
	p.Equal("after the next start", p.Sh("git status --porcelain; find .git -name '*.lock'; git log --format=%s; "+p.showing(p.openWith(Options{Store: store}), "run/0", "README.md")),
		BaselineSubject+"\nfirst\nedited")
}

// backends are one repository for each way in which a baseline is made.
var backends = []struct{ name, objectFormat, script string }{
	{"direct", "sha1", uncommittedWork},
	{"staged by git", "sha1", uncommittedWork + "git config core.autocrlf input"},
	{"all by git", "sha256", uncommittedWork},
}

func TestAKillAtAnyStepLosesNothingAndStrandsNoStart(t *testing.T) {
	if dir := *startsIn; dir != "" {
		projectAt(t, dir).OK(startRun(t, dir+"/repo", dir+"/store"))
		return
	}
	skipShort(t)
	test := t.Name()
	for _, backend := range backends {
		t.Run(backend.name, func(t *testing.T) {
			t.Parallel()
			original := newProjectIn(t, backend.objectFormat, backend.script)
			for step := 1; ; step++ {
				dir := t.TempDir()
				original.Sh("cp -a . " + dir + "/repo")
				start := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+test+"$", "-starts-in="+dir)
				start.Env = append(os.Environ(), "TMPDIR="+dir)
				if !original.killAtStep(start, step) {
					t.Logf("killed at each of %d steps", step-1)
					original.Equal("steps were seen", step > 5, true)
					return
				}
				p := projectAt(t, dir+"/repo")
				p.losesNothing()
				p.startsAgain(dir + "/store")
			}
		})
	}
}

// killAtStep kills a program as it is about to link, rename or date a
// file for the nth time. It returns false if the program finished first.
func (p project) killAtStep(cmd *exec.Cmd, n int) bool {
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	p.OK(cmd.Start())
	defer func() { _ = cmd.Wait() }() // only frees it: the loop has seen its end
	pid := cmd.Process.Pid
	var status unix.WaitStatus
	_, err := unix.Wait4(pid, &status, 0, nil)
	p.OK(err)
	p.OK(unix.PtraceSetOptions(pid, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL))
	for thread, signal := pid, 0; ; {
		_ = unix.PtraceSyscall(thread, signal) // the thread may have ended
		thread, err = unix.Wait4(-pid, &status, unix.WALL, nil)
		p.OK(err)
		switch signal = int(status.StopSignal()); {
		case !status.Stopped() && thread == pid:
			p.Equal("the start failed", status.ExitStatus() > 0, false)
			return status.Signaled()
		case status.StopSignal() == unix.SIGTRAP|0x80 && entersStep(thread):
			if signal, n = 0, n-1; n == 0 {
				p.OK(unix.Kill(-pid, unix.SIGKILL))
			}
		case !status.Stopped(), status.StopSignal()&^0x80 == unix.SIGTRAP, status.StopSignal() == unix.SIGSTOP:
			signal = 0
		}
	}
}

func entersStep(thread int) bool {
	var call struct { // the start of struct ptrace_syscall_info
		op     uint8
		_      [23]byte
		number uint64
	}
	_, _, failed := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	steps := []uint64{unix.SYS_LINKAT, unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UTIMENSAT}
	return failed == 0 && call.op == unix.PTRACE_SYSCALL_INFO_ENTRY && slices.Contains(steps, call.number)
}
