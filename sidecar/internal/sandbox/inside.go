package sandbox

import (
	"fmt"
	"os"

	"autodev/sidecar/internal/sandbox/bridge"
)

// The arguments with which a mechanism executes this binary, to do a stage of its work.
const stageKeep, stageRestrict = "confined-keep", "confined-restrict"

type stage func(args []string) (exitCode int, err error)

// A stage never reaches main, so every binary that can confine a process has them, a test's too.
func init() {
	if len(os.Args) < 3 || stages[os.Args[1]] == nil {
		return
	}
	code, err := stages[os.Args[1]](os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "autodev:", err)
		code = bridge.ExitCannotRun
	}
	os.Exit(code)
}
