package machines

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"autodev/sidecar/e2e/sandbox"
)

const insideVariable = "AUTODEV_TEST_MACHINES"

func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) != "" {
		os.Exit(m.Run())
	}
	sandbox.WithBinary(testInNamespace)
}

// testInNamespace runs the tests as root of a user namespace, whose network is theirs alone.
func testInNamespace() error {
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), insideVariable+"=1", "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	tests.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	if err := tests.Start(); err != nil {
		return fmt.Errorf("these tests need user namespaces, which this system does not allow: %w", err)
	}
	return tests.Wait()
}
