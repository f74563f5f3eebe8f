package crash

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// binary is the path of the built autodev.
var binary string

func TestMain(m *testing.M) {
	switch filepath.Base(os.Args[0]) {
	case agentProgram:
		runAgent()
		os.Exit(0)
	case filterProgram:
		execFiltered(os.Args[1:])
	}
	flag.Parse()
	if testing.Short() {
		fmt.Println("crash: left out by -short")
		return
	}
	if err := buildAndTest(m); err != nil {
		fmt.Fprintln(os.Stderr, "crash:", err)
		os.Exit(1)
	}
}

func buildAndTest(m *testing.M) error {
	dir, err := os.MkdirTemp("", "autodev-crash")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "autodev")
	build := exec.Command("go", "build", "-o", binary, "autodev/sidecar/cmd/autodev")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("build: %w: %s", err, output)
	}
	// The tests model the power cuts, so a real disk would only add the wait for each sync.
	if err := os.Setenv("TMPDIR", "/dev/shm"); err != nil {
		return err
	}
	m.Run()
	return nil
}
