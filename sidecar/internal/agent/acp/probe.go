package acp

import (
	"context"
	"os"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const probeTimeout = 2 * time.Minute

// Probe opens a session and sends no prompt: ACP has no other way to ask about a login.
func (p Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	if p.needsNoLogin(env) {
		return p.cli.Probe(ctx, program, env, probeTimeout, p.cli.Version)
	}
	return p.cli.Probe(ctx, program, env, probeTimeout, p.greet)
}

// greet opens its session in the home folder, where no repository's settings apply.
func (p Provider) greet(ctx context.Context, errand agent.Turn) (version string, err error) {
	scratch, err := os.MkdirTemp("", "autodev-acp-")
	if err != nil {
		return "", p.failure(agent.Crashed, err)
	}
	defer os.RemoveAll(scratch)
	var extra setup
	if p.logIn != nil {
		extra = p.logIn(errand.Env, scratch)
	}
	c := newConversation(ctx, p, errand.Attempt(), extra)
	err = c.run(func() error {
		hello, err := c.initialize()
		if hello.AgentInfo != nil {
			version = hello.AgentInfo.Version
		}
		if err == nil {
			_, err = c.newSession(proc.Home(c.Env), []sdk.McpServer{})
		}
		return err
	})
	return version, err
}
