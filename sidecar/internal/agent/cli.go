package agent

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os/exec"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

var versionPattern = text.Pattern(`\d+\.\d+\.\d+\S*`)

// CLI is a maker's program. A participant may name a command to run in its place.
type CLI struct {
	// Name is for people, Program is looked for on PATH, and Install is the command that puts it there.
	Name, Program, Install string
	// Doctor is its own command that looks into a crash, if it has one.
	Doctor string
	// MergeOutput is for a program with no protocol, whose stderr is output like any other.
	MergeOutput bool
}

// command is the participant's command, or else the program on PATH, with arguments.
func (c CLI) command(own []string, args ...string) []string {
	if len(own) == 0 {
		own = []string{c.Program}
	}
	return slices.Concat(own, args)
}

// startFailure explains why command could not be found or started.
func (c CLI) startFailure(own []string, err error) *Failure {
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
	switch {
	case len(own) == 0 && c.Program == "":
		return Failf(NotInstalled, "there is no program to run: add a line such as `command: [./agent]` to the participant's file")
	case len(own) == 0 && missing:
		return Failf(NotInstalled, "%s is not installed: there is no %s on PATH", c.Name, c.Program).WithFix(c.Install)
	case missing:
		return Failf(NotInstalled, "%q was not found: install it (for a script, its interpreter too), or correct `command` in the participant's file", own[0])
	case len(own) > 0 && errors.Is(err, fs.ErrPermission):
		return Failf(NotInstalled, "%q may not be run: make it executable, as with chmod +x", own[0])
	}
	return Failf(Unusable, "%s could not be started: %v", c.Name, err)
}

// Exited is the failure of a program that has gone before its work was done.
func (c CLI) Exited(child *proc.Child) *Failure {
	failure := Failf(Crashed, "%s stopped early, with exit code %d", c.Name, child.ExitCode()).WithFix(c.Doctor)
	if said := child.StderrTail(); said != "" {
		failure.Message += ": " + said
	}
	return failure
}

// Errand stands in for a turn when a program is only to be asked something. It has no feed, and may run nothing.
func Errand(dir string, program, env []string) Turn {
	return Turn{Dir: dir, Program: program, Env: env, Emit: func(protocol.Event) {}}
}

// Probe is Provider.Probe. Once the program is found, ask has limit to learn its version, and why it could not take a turn.
func (c CLI) Probe(ctx context.Context, program, env []string, limit time.Duration, ask func(context.Context, Turn) (version string, err error)) Health {
	path, err := proc.LookPath(c.command(program)[0], "", env)
	if err != nil {
		return Health{Failure: c.startFailure(program, err)}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, limit, c.NoAnswer(limit))
	defer cancel()
	version, err := ask(ctx, Errand("", program, env))
	if err != nil {
		return Health{Path: path, Version: version, Failure: AsFailure(cmp.Or(context.Cause(ctx), err))}
	}
	return Health{Path: path, Version: version, LoggedIn: true}
}

// NoAnswer is the failure of a program that hangs as it starts.
func (c CLI) NoAnswer(limit time.Duration) *Failure {
	return Failf(Crashed, "%s did not answer within %s", c.Name, limit).WithFix(c.Install)
}

// Query runs the program with arguments, and fails unless understand can make sense of its answer.
func (c CLI) Query(ctx context.Context, errand Turn, understand func(proc.Answer) bool, args ...string) error {
	argv := c.command(errand.Program, args...)
	answer, err := proc.Query(ctx, proc.Spec{Argv: argv, Env: errand.Env})
	switch {
	case err != nil && !errors.Is(err, proc.ErrLongAnswer):
		return c.startFailure(errand.Program, err)
	case err != nil || !understand(answer):
		return Failf(Crashed, "%q gave an answer that is not %s's, with exit code %d: %.200q",
			argv, c.Name, answer.ExitCode, string(answer.Stdout)+answer.StderrTail).WithFix(c.Install)
	}
	return nil
}

// Version is what the program says to --version.
func (c CLI) Version(ctx context.Context, errand Turn) (version string, err error) {
	err = c.Query(ctx, errand, func(answer proc.Answer) bool {
		version = string(versionPattern().Find(answer.Stdout))
		return version != "" && answer.ExitCode == 0
	}, "--version")
	return version, err
}
