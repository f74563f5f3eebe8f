// Package gitcli runs the git program with nothing of the user's set off: no
// hook, no signing, no housekeeping, and no program that only an inner repository
// names. It holds the commands that more than one caller needs, and knows nothing
// of runs, workspaces or what to leave out.
package gitcli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"autodev/sidecar/internal/proc"
)

// Git is the git program in one folder.
type Git struct {
	Dir   string
	Env   []string
	Stdin string
	// Config holds settings such as "core.safecrlf=false".
	Config []string
	// Direct, if set, gives the quick way for the checkout whose top is dir.
	Direct func(dir string) (Direct, error)
	// outer is the project's checkout, if Dir was reached from there by In.
	outer string
	// apart is set by Apart.
	apart bool
}

// Error is a command that ran and failed.
type Error struct {
	Command string
	Code    int
	Output  string
}

func (e *Error) Error() string { return fmt.Sprintf("git %s: %s", e.Command, e.Output) }

// Run returns a command's output, less its last newline.
func (g Git) Run(ctx context.Context, args ...string) (string, error) {
	answer, err := g.Output(ctx, args...)
	return strings.TrimSuffix(answer, "\n"), err
}

// Output returns every byte of a command's output.
func (g Git) Output(ctx context.Context, args ...string) (string, error) {
	return g.run(ctx, args, func(*exec.Cmd) {})
}

// Do is Run for a command whose output is of no use.
func (g Git) Do(ctx context.Context, args ...string) error {
	_, err := g.Run(ctx, args...)
	return err
}

// List is Run for a command that ends each item of its output with a NUL.
func (g Git) List(ctx context.Context, args ...string) ([]string, error) {
	output, err := g.Run(ctx, args...)
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 }), err
}

// Finish is Do for a brief command that takes a lock. Neither ctx nor a signal
// to AutoDev's process group ends it, as a killed git leaves its lock behind.
func (g Git) Finish(ctx context.Context, args ...string) error {
	_, err := g.run(context.WithoutCancel(ctx), args, proc.Detach)
	return err
}

// Ask is Run for a command that answers "none" with exit code 1; it then returns "".
func (g Git) Ask(ctx context.Context, args ...string) (string, error) {
	answer, err := g.Run(ctx, args...)
	if failed, ok := errors.AsType[*Error](err); ok && failed.Code == 1 {
		return "", nil
	}
	return answer, err
}

// Reading gives the command its input.
func (g Git) Reading(input string) Git {
	g.Stdin = input
	return g
}

// With adds variables to the environment.
func (g Git) With(env ...string) Git {
	g.Env = slices.Concat(g.Env, env)
	return g
}

// WithConfig adds settings.
func (g Git) WithConfig(settings ...string) Git {
	g.Config = slices.Concat(g.Config, settings)
	return g
}

// AsSent sees commits as a push sends them, whatever `git replace` or a graft has stand in for them here.
func (g Git) AsSent() Git { return g.With("GIT_NO_REPLACE_OBJECTS=1", "GIT_GRAFT_FILE="+os.DevNull) }

func (g Git) run(ctx context.Context, args []string, prepare func(*exec.Cmd)) (string, error) {
	g, err := g.disarmed(ctx, args)
	if err != nil {
		return "", err
	}
	quiet := []string{
		"core.hooksPath=" + os.DevNull, "core.fsmonitor=false", "commit.gpgSign=false", "log.showSignature=false",
		"gc.auto=0", "maintenance.auto=false", "submodule.recurse=false",
	}
	options := []string{"--no-optional-locks"}
	for _, setting := range append(quiet, g.Config...) {
		options = append(options, "-c", setting)
	}
	var complaint strings.Builder
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = g.Dir, strings.NewReader(g.Stdin), &complaint
	cmd.Env = append(slices.DeleteFunc(os.Environ(), redirectsGit), g.Env...)
	prepare(cmd)
	answer, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		said := cmp.Or(strings.TrimSpace(string(answer)+complaint.String()), exit.Error())
		return "", &Error{Command: args[0], Code: exit.ExitCode(), Output: said}
	} else if errors.Is(err, exec.ErrNotFound) {
		return "", fmt.Errorf("this needs the git program, from https://git-scm.com/downloads: %w", err)
	}
	return string(answer), err
}

// redirectsGit knows the variables, set in hooks and aliases, that would aim
// a command at other files than those that it names.
func redirectsGit(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "GIT_") && strings.HasSuffix(name, "_PATHSPECS") ||
		slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY"}, name)
}
