package control

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// Args are the binary's, for a command on this run.
func (r *Run) Args(command ...string) []string {
	args := []string{"-C", r.Project.Root}
	if id := r.AddedID(); id != "" {
		args = append(args, "--run", id)
	}
	return append(args, command...)
}

// Detach executes a command of the binary that outlives the caller, and waits for its
// greeting. ifSilent is the error if there is none.
func (r *Run) Detach(ctx context.Context, ifSilent string, args ...string) (protocol.Greeting, error) {
	log, err := os.OpenFile(r.DaemonLogPath(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return protocol.Greeting{}, fmt.Errorf("open the daemon's log: %w", err)
	}
	defer log.Close()
	cmd := exec.Command(r.Binary, r.Args(args...)...)
	cmd.Dir, cmd.Stderr = r.Project.Root, log
	cmd.Env = append(slices.Clone(r.Env), project.EnvHome+"="+r.Project.Home())
	greeted, _, err := proc.Launch[protocol.Greeting](cmd)
	if err != nil {
		return protocol.Greeting{}, fmt.Errorf("start the daemon: %w", err)
	}
	greeting, err := alarm.Receive(ctx, greeted)
	switch {
	case err != nil:
		return protocol.Greeting{}, err
	case greeting == protocol.Greeting{}:
		return protocol.Greeting{}, fmt.Errorf("%s; see %s", ifSilent, r.DaemonLogPath())
	case greeting.Error != "":
		return protocol.Greeting{}, errors.New(greeting.Error)
	}
	return greeting, nil
}
