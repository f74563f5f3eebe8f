package sandbox

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
)

// binaryVariable names an autodev that is built already, which several packages can then share.
const binaryVariable = "AUTODEV_TEST_BINARY"

// Binary is the path of the autodev under test, within WithBinary.
func Binary() string { return os.Getenv(binaryVariable) }

// WithBinary is the TestMain of a package that tests the built binary. It is built
// with the race detector if the tests were. That happens before run, which may cut
// the network off, so that modules can be fetched.
func WithBinary(run func() error) {
	flag.Parse()
	if testing.Short() {
		fmt.Println("tests of the built binary are left out by -short")
	} else if err := withBinary(run); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func withBinary(run func() error) error {
	if Binary() != "" {
		return run()
	}
	dir, err := os.MkdirTemp("", "autodev-test")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "autodev")
	var flags []string
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		flags = append(flags, "-race")
	}
	if err := Build(path, flags...); err != nil {
		return err
	}
	if err := os.Setenv(binaryVariable, path); err != nil {
		return err
	}
	return run()
}

// Build builds autodev at path. Paths in the flags of `go build` are from sidecar/e2e.
func Build(path string, flags ...string) error {
	root, err := ProjectRoot()
	if err != nil {
		return err
	}
	cgo := "CGO_ENABLED=0"
	if slices.Contains(flags, "-race") {
		cgo = "CGO_ENABLED=1"
	}
	build := exec.Command("go", slices.Concat([]string{"build", "-o", path}, flags, []string{"autodev/sidecar/cmd/autodev"})...)
	build.Dir, build.Env = filepath.Join(root, "sidecar", "e2e"), append(os.Environ(), cgo)
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build autodev: %w\n%s", err, output)
	}
	return nil
}
