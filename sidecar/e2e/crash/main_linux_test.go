package crash

import (
	"os"
	"path/filepath"
	"testing"

	"autodev/sidecar/e2e/sandbox"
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
	sandbox.WithBinary(func() error {
		binary = sandbox.Binary()
		// The tests model the power cuts, so a real disk would only add the wait for each sync.
		if err := os.Setenv("TMPDIR", "/dev/shm"); err != nil {
			return err
		}
		m.Run()
		return nil
	})
}
