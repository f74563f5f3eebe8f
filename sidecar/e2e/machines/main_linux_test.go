package machines

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

const (
	// binaryVariable names a built autodev, to spare the build.
	binaryVariable = "AUTODEV_TEST_BINARY"
	insideVariable = "AUTODEV_TEST_MACHINES"
)

func TestMain(m *testing.M) {
	flag.Parse()
	switch {
	case testing.Short():
		fmt.Println("machines: left out by -short")
	case os.Getenv(insideVariable) != "":
		os.Exit(m.Run())
	default:
		if err := buildAndTest(); err != nil {
			fmt.Fprintln(os.Stderr, "machines:", err)
			os.Exit(1)
		}
	}
}

// buildAndTest runs the tests as root of a user namespace, whose network is theirs alone.
func buildAndTest() error {
	binary := os.Getenv(binaryVariable)
	if binary == "" {
		dir, err := os.MkdirTemp("", "autodev-machines")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "autodev")
		build := exec.Command("go", "build", "-overlay", "testdata/overlay.json", "-o", binary, "autodev/sidecar/cmd/autodev")
		build.Dir, build.Env, build.Stderr = "..", append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return fmt.Errorf("build autodev: %w", err)
		}
	}
	tests := exec.Command(os.Args[0], os.Args[1:]...)
	tests.Env = append(os.Environ(), binaryVariable+"="+binary, insideVariable+"=1", "PATH="+os.Getenv("PATH")+":/usr/sbin:/sbin")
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
