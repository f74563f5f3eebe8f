// Package e2e tests the built binary as a user runs it, each test in a sandbox of its own.
package e2e

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"autodev/sidecar/e2e/sandbox"
	"autodev/sidecar/internal/proc"
)

// binaryVariable passes the built binary's path to the process that runs the tests.
const binaryVariable = "AUTODEV_TEST_BINARY"

func TestMain(m *testing.M) {
	flag.Parse()
	switch {
	case testing.Short():
		fmt.Println("e2e: left out by -short")
	case binary() != "":
		sandbox.Main(m)
	default:
		os.Exit(buildAndTest())
	}
}

// buildAndTest builds outside the sandbox, where modules can be fetched, and runs
// the tests as a child, so that it is still there to remove the binary. The overlay
// puts a stand-in for the browser's script, so that these tests need no npm build.
func buildAndTest() int {
	dir, err := os.MkdirTemp("", "autodev-e2e")
	if err != nil {
		fmt.Fprintln(os.Stderr, "e2e:", err)
		return 1
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "autodev")
	for _, cmd := range []*exec.Cmd{
		exec.Command("go", "build", "-overlay", "testdata/overlay.json", "-o", path, "autodev/sidecar/cmd/autodev"),
		exec.Command(os.Args[0], os.Args[1:]...),
	} {
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", binaryVariable+"="+path)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err := cmd.Run(); err != nil {
			fmt.Fprintf(os.Stderr, "e2e: %s: %v\n", filepath.Base(cmd.Path), err)
			return 1
		}
	}
	return 0
}

// binary is the path of the built autodev.
func binary() string { return os.Getenv(binaryVariable) }

// newBox is a sandbox with autodev on its PATH. What the test started in it ends with the test.
func newBox(t testing.TB) *sandbox.Box {
	t.Helper()
	box := sandbox.New(t)
	box.Link("autodev", binary())
	t.Cleanup(func() {
		// No other process has this home.
		started, err := proc.Marked("HOME", box.Home)
		if err != nil {
			t.Error(err)
		}
		for _, found := range started {
			proc.EndTree(found.Process)
		}
	})
	return box
}
