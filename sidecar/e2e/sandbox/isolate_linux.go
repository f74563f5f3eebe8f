package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// The test binary runs three times over, and stageVariable tells it which time this is.
const (
	stageVariable = "AUTODEV_TEST_SANDBOX"
	stageSetUp    = "set-up"
	stageInside   = "inside"
	// exitNoLoopback is how the set-up stage reports a namespace that it may not configure.
	exitNoLoopback = 125
)

// isolate has the tests run elsewhere, by a process in a namespace, and returns its
// exit code. In that process itself it returns at once.
func isolate() (code int, elsewhere bool, err error) {
	// Capabilities and the parent-death signal both belong to one thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	self, err := os.Executable()
	if err != nil {
		return 0, false, fmt.Errorf("find the test binary: %w", err)
	}
	switch os.Getenv(stageVariable) {
	case stageInside:
		return 0, false, nil
	case stageSetUp:
		fmt.Fprintln(os.Stderr, "sandbox:", setUp(self))
		os.Exit(exitNoLoopback)
	}
	code, asRoot := runInside(self, &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWNET})
	if asRoot == nil {
		return code, true, nil
	}
	code, err = runInside(self, &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWNET | unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_NET_ADMIN, unix.CAP_SYS_ADMIN},
	})
	if err != nil {
		return 0, false, errors.Join(asRoot, err)
	}
	return code, true, nil
}

// runInside fails only if the tests could not be run in such a namespace.
func runInside(self string, namespace *syscall.SysProcAttr) (code int, err error) {
	namespace.Pdeathsig = syscall.SIGKILL
	tests := &exec.Cmd{
		Path: self, Args: os.Args, Env: append(os.Environ(), stageVariable+"="+stageSetUp),
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, SysProcAttr: namespace,
	}
	err = tests.Run()
	if state := tests.ProcessState; state != nil && state.ExitCode() != exitNoLoopback {
		return state.ExitCode(), nil
	}
	return 0, fmt.Errorf("enter a namespace: %w", err)
}

// setUp prepares the namespace, then starts afresh without the capabilities that took:
// agents' own sandboxes refuse to run with them. It returns only on failure.
func setUp(self string) error {
	if err := raiseLoopback(); err != nil {
		return fmt.Errorf("raise loopback: %w", err)
	}
	if err := keepTempInMemory(self); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox: temporary files stay on the disk:", err)
	}
	if err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0); err != nil {
		return fmt.Errorf("drop capabilities: %w", err)
	}
	if err := os.Setenv(stageVariable, stageInside); err != nil {
		return fmt.Errorf("mark the stage: %w", err)
	}
	return fmt.Errorf("start the tests: %w", unix.Exec(self, os.Args, os.Environ()))
}

// keepTempInMemory spares the tests the cost of the disk, with a mount that only they see.
// AutoDev's sandbox keeps the folders in /var/tmp apart as it does those in /tmp, where Go has put the tests.
func keepTempInMemory(self string) error {
	const temp = "/var/tmp"
	if dir, _ := os.Getwd(); strings.HasPrefix(dir, temp) || strings.HasPrefix(self, temp) {
		return errors.New("the tests are in " + temp)
	}
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_SLAVE, ""); err != nil {
		return err
	}
	if err := unix.Mount("tmpfs", temp, "tmpfs", 0, ""); err != nil {
		return err
	}
	return os.Setenv("TMPDIR", temp)
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	request, err := unix.NewIfreq("lo")
	if err == nil {
		request.SetUint16(unix.IFF_UP)
		err = unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
	}
	return errors.Join(err, unix.Close(socket))
}
