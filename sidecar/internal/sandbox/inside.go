package sandbox

import (
	"fmt"
	"os"
)

// InsideCommand is the argument with which a mechanism executes this binary, to finish confining from within.
const InsideCommand = "confined"

// exitCannotRun is what a shell exits with for a program that it found and could not start.
const exitCannotRun = 126

// RunIfInside does not return in a process that a mechanism started. Call it first in main.
func RunIfInside() {
	if len(os.Args) < 3 || os.Args[1] != InsideCommand {
		return
	}
	code, err := inside(os.Args[2:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "autodev:", err)
		code = exitCannotRun
	}
	os.Exit(code)
}
