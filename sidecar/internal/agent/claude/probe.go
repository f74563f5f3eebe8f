package claude

import (
	"context"
	"encoding/json"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const probeTimeout = 20 * time.Second

// Probe asks Claude Code for its version, and whether it has a login or a key.
func (Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	return cli.Probe(ctx, program, env, probeTimeout, func(ctx context.Context, errand agent.Turn) (string, error) {
		version, err := cli.Version(ctx, errand)
		if err != nil {
			return "", err
		}
		var status struct{ LoggedIn bool }
		err = cli.Query(ctx, errand, func(answer proc.Answer) bool { return json.Unmarshal(answer.Stdout, &status) == nil }, "auth", "status")
		if err == nil && !status.LoggedIn {
			err = agent.Failf(agent.LoginNeeded, "Claude Code is not logged in").WithFix(loginCommand)
		}
		return version, err
	})
}
