// Package codex takes turns with Codex, over the JSON-RPC of `codex app-server`.
// It never writes to Codex's configuration and never lets a command out of a sandbox.
package codex

import (
	"cmp"
	"context"
	"time"

	"autodev/sidecar/internal/agent"
)

const (
	defaultRetryLimit = time.Minute
	// startLimit leaves room for the user's MCP servers, which start with the thread.
	startLimit = 2 * time.Minute
	probeLimit = 30 * time.Second
	// windDownLimit leaves the rest of agent.Grace for ending the process.
	windDownLimit = agent.Grace * 3 / 5
)

// Provider is the Codex provider. Its zero value is ready for use.
type Provider struct {
	// RetryLimit is how long Codex may keep retrying a request before the turn
	// ends as an outage. Zero means a minute.
	RetryLimit time.Duration
}

var cli = agent.CLI{Name: "Codex", Program: "codex", Install: "npm install -g @openai/codex@latest"}

// Run takes one turn in a Codex process of its own.
func (p Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	return agent.ResumeOrRestart(ctx, turn.Needing(needs), func(ctx context.Context, attempt *agent.Attempt) error {
		attempt.Worked = true // So it is not started again: the same process opens a fresh thread in place of a lost one.
		if err := newConversation(attempt, cmp.Or(p.RetryLimit, defaultRetryLimit)).converse(ctx); !turn.HasPosted() {
			return err
		}
		return nil
	})
}

// Probe asks Codex for its version, its configuration and its login.
func (Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	return cli.Probe(ctx, program, env, probeLimit, func(ctx context.Context, errand agent.Turn) (string, error) {
		c := newConversation(errand.Attempt(), 0)
		if err := c.connect(ctx); err != nil {
			return "", err
		}
		defer c.link.Close()
		err := c.readSetup(ctx, object{})
		return c.user.version, err
	})
}
