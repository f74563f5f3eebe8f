package agent

import (
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"slices"

	"autodev/sidecar/internal/text"
)

var versionPattern = text.Pattern(`\d+\.\d+\.\d+\S*`)

// CLI is a maker's program. A participant may name a command to run in its place.
type CLI struct {
	// Name is for people, Program is looked for on PATH, and Install is the command that puts it there.
	Name, Program, Install string
	// MergeOutput is for a program with no protocol, whose stderr is output like any other.
	MergeOutput bool
}

// Command is the participant's command, or else the program on PATH, with arguments.
func (c CLI) Command(own []string, args ...string) []string {
	if len(own) == 0 {
		own = []string{c.Program}
	}
	return slices.Concat(own, args)
}

// StartFailure explains why Command could not be found or started.
func (c CLI) StartFailure(own []string, err error) *Failure {
	switch {
	case !errors.Is(err, exec.ErrNotFound) && !errors.Is(err, fs.ErrNotExist):
		return &Failure{Kind: Unusable, Message: fmt.Sprintf("%s could not be started: %v", c.Name, err)}
	case len(own) > 0:
		return &Failure{Kind: NotInstalled, Message: fmt.Sprintf("the participant's command for %s was not found: %v", c.Name, err)}
	}
	return &Failure{Kind: NotInstalled, Message: fmt.Sprintf("%s is not installed: there is no %s on PATH", c.Name, c.Program), Fix: c.Install}
}

// VersionIn finds the version in what a program prints for --version; empty if there is none.
func VersionIn(output []byte) string { return string(versionPattern().Find(output)) }
