// Package codex takes turns with Codex, over the JSON-RPC of `codex app-server`.
// It never writes to Codex's configuration and never lets a command out of a sandbox.
package codex

import (
	"cmp"
	"context"
	"errors"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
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

var _ agent.Provider = Provider{}

var cli = agent.CLI{Name: "Codex", Program: "codex", Install: "npm install -g @openai/codex@latest"}

// Run takes one turn in a Codex process of its own.
func (p Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	if err := ctx.Err(); err != nil {
		return agent.Result{Session: turn.Session}, err
	}
	live, end := turn.WithGrace(ctx, windDownLimit)
	defer end(nil)

	c := newConversation(turn.Needing(needs), cmp.Or(p.RetryLimit, defaultRetryLimit))
	err := c.converse(live, end)
	switch {
	case ctx.Err() != nil:
		err = ctx.Err()
	case c.turn.HasPosted():
		err = nil
	}
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.Kind == agent.ContextOverflow {
		c.session = agent.Session{} // Resuming it would only overflow again.
	}
	return agent.Result{Session: c.session, Usage: c.meter.spent, ContextPercent: c.contextPercent}, err
}

// Probe asks Codex for its version, its configuration and its login.
func (Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	ctx, cancel := context.WithTimeoutCause(ctx, probeLimit, noAnswer(probeLimit))
	defer cancel()
	var health agent.Health
	err := probe(ctx, program, env, &health)
	if err != nil && !errors.As(err, &health.Failure) {
		health.Failure = &agent.Failure{Kind: agent.Crashed, Message: err.Error()}
	}
	return health
}

func probe(ctx context.Context, program, env []string, health *agent.Health) error {
	server, err := startServer(ctx, agent.Turn{Program: program, Env: env})
	if err != nil {
		return err
	}
	defer server.close()
	health.Path, _ = proc.LookPath(cli.Command(program)[0], "", env) // It has just been started.
	user, err := readSetup(ctx, server, "", env)
	health.Version, health.LoggedIn = user.version, err == nil
	return err
}
