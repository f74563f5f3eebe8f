package setup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/sandbox"
	"autodev/sidecar/internal/workspace"
)

// Trial is one command for the sandbox, on the caller's own streams.
type Trial struct {
	Argv           []string
	Dir            string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Refused        func(host string)
}

// verifySandbox fails if there is a mechanism, and it does not do its work.
func verifySandbox(ctx context.Context, run *control.Run, c protocol.Confinement) error {
	if c.Mechanism == "" {
		return nil
	}
	if err := sandbox.Verify(ctx, run.Env); err != nil {
		return fmt.Errorf("%s does not work here: %w; `autodev confirm --no-sandbox` goes without it", c.Mechanism, err)
	}
	return nil
}

// TrySandbox runs a command as an agent's would run, under the settings in .autodev/ whether or not they are confirmed.
func TrySandbox(ctx context.Context, run *control.Run, trial Trial) (exitCode int, err error) {
	_, team, err := run.TeamOnDisk()
	if errors.Is(err, control.ErrNotSetUp) {
		err = nil
	}
	dir, dirErr := filepath.Abs(trial.Dir)
	if err := errors.Join(run.Authorize(), err, dirErr); err != nil {
		return 0, err
	}
	shell := workspace.Shell{Run: run.Run, Env: run.Env, Allowed: team.Config.Sandbox, Refused: trial.Refused}
	policy := shell.Policy(ctx, run.Project.Root, true)
	if policy == nil {
		return 0, errors.New("the sandbox is off here; `autodev doctor` says why")
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	err = sandbox.Run(proc.Spec{Argv: trial.Argv, Dir: dir, Env: run.Env}, *policy, func(spec proc.Spec) (err error) {
		exitCode, err = trial.run(ctx, spec)
		return err
	})
	return exitCode, err
}

// run gives a confined command the user's own input and output.
func (trial Trial) run(ctx context.Context, spec proc.Spec) (exitCode int, err error) {
	cmd := exec.CommandContext(ctx, spec.Argv[0], spec.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.ExtraFiles = spec.Dir, spec.Env, spec.Files
	cmd.Stdin, cmd.Stdout, cmd.Stderr = trial.Stdin, trial.Stdout, trial.Stderr
	cmd.Cancel = func() error {
		root, err := proc.Identify(cmd.Process.Pid)
		proc.EndTree(root)
		return err
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return 0, err
	}
	return proc.ExitCode(cmd.ProcessState), nil
}
