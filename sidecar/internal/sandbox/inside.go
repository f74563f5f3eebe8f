package sandbox

import (
	"fmt"
	"os"
)

// InsideCommand is the argument with which a mechanism executes this binary, to do a stage of its work.
const InsideCommand = "confined"

// The stages, of which each system has those that its mechanisms need.
const (
	stageBridge   = "bridge"
	stageKeep     = "keep"
	stageRestrict = "restrict"
)

type stage func(args []string) (exitCode int, err error)

// exitCannotRun is what a shell exits with for a program that it found and could not start.
const exitCannotRun = 126

// hasStages is false in a binary, such as a test's, that would take a stage for a start of its own.
var hasStages bool

// RunIfInside does not return in a process that a mechanism started. Call it first in main.
func RunIfInside() {
	hasStages = true
	if len(os.Args) < 4 || os.Args[1] != InsideCommand || stages[os.Args[2]] == nil {
		return
	}
	code, err := stages[os.Args[2]](os.Args[3:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "autodev:", err)
		code = exitCannotRun
	}
	os.Exit(code)
}
