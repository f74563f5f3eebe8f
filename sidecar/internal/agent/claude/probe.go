package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const probeTimeout = 20 * time.Second

// Probe asks Claude Code for its version, and whether it has a login or a key.
func (Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var health agent.Health
	var err error
	if health.Path, err = proc.LookPath(cli.Command(program)[0], "", env); err != nil {
		health.Failure = cli.StartFailure(program, err)
		return health
	}
	health.Failure = query(ctx, program, env, []string{"--version"}, func(out []byte) bool {
		health.Version = agent.VersionIn(out)
		return health.Version != ""
	})
	if health.Failure != nil {
		return health
	}
	var status struct {
		LoggedIn bool `json:"loggedIn"`
	}
	health.Failure = query(ctx, program, env, []string{"auth", "status"}, func(out []byte) bool {
		return json.Unmarshal(out, &status) == nil
	})
	if health.LoggedIn = status.LoggedIn; health.Failure == nil && !health.LoggedIn {
		health.Failure = &agent.Failure{Kind: agent.LoginNeeded, Message: "Claude Code is not logged in", Fix: loginCommand}
	}
	return health
}

// query runs Claude Code, and fails unless understand can make sense of its output.
func query(ctx context.Context, program, env, args []string, understand func(out []byte) bool) *agent.Failure {
	argv := cli.Command(program, args...)
	answer, err := proc.Query(ctx, proc.Spec{Argv: argv, Env: env})
	if err != nil && !errors.Is(err, proc.ErrLongAnswer) {
		return cli.StartFailure(program, err)
	}
	if err == nil && understand(answer.Stdout) {
		return nil
	}
	message := fmt.Sprintf("%q gave an answer that is not Claude Code's: %.200q", argv, string(answer.Stdout)+answer.StderrTail)
	if ctx.Err() != nil {
		message = fmt.Sprintf("%q did not answer in time", argv)
	}
	return &agent.Failure{Kind: agent.Crashed, Message: message, Fix: cli.Install}
}
