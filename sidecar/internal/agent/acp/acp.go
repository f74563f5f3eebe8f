// Package acp takes turns with any agent that speaks the Agent Client Protocol,
// and holds the settings that fit it to Gemini CLI and opencode. It passes no
// bypass flag and leaves the user's configuration alone.
package acp

import (
	"context"
	"errors"
	"time"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/profile"
	"autodev/sidecar/internal/sandbox"
)

// Provider drives one kind of ACP agent. Its fields are where kinds differ.
type Provider struct {
	cli agent.CLI
	// loginCommand mends a missing login.
	loginCommand string
	// serveArgs make the program speak ACP.
	serveArgs []string
	// configure returns what makes the program ask before it acts. It may write to scratch.
	configure func(turn agent.Turn, scratch string) (setup, error)
	// logIn, if set, returns what a probe too needs to use the user's login, and never to wait for a new one.
	logIn func(env []string, scratch string) setup
	// needs is what the program needs inside the sandbox.
	needs func(agent.Turn) sandbox.Policy
	// interpret fills in what the program says about a call in a way of its own.
	interpret func(*call)
	// saveTime lets it store its post's result, of which it gives no sign.
	saveTime time.Duration
	// needsNoLogin spares Probe the seconds that it takes to open a session.
	needsNoLogin func(env []string) bool

	// limitsEachModel: its models have quotas, or even providers, of their own.
	limitsEachModel bool
	// modelByFlag: configure has chosen the model.
	modelByFlag bool
	// forgetsWhenCancelled: session/cancel erases the turn from the session.
	forgetsWhenCancelled bool
	// asksEarly: a request may overtake the update that has the call's folder and its place in the batch.
	asksEarly bool
	// stopsAtRefusal: one refusal ends the prompt, and drops the calls beside it.
	stopsAtRefusal bool
	// hasPlugin: AutoDev's plugin passes on interjections, and reports what each request has used.
	hasPlugin bool
	// keepsChats: Gemini CLI's records of the session say what each request used.
	keepsChats bool
}

// setup is added to a program's arguments and environment.
type setup struct {
	args, env []string
	// servers are the user's MCP servers, for a program that calls a tool SERVER_TOOL.
	servers []string
	// writes are the files in scratch that the program may write.
	writes []string
	// stuck, if set, finds in a line outside the protocol that the program will not go on.
	stuck func(line []byte) *agent.Failure
}

// Generic drives whatever agent a participant's command starts.
func Generic() Provider {
	return Provider{
		cli:          agent.CLI{Name: "the ACP agent"},
		saveTime:     500 * time.Millisecond,
		configure:    func(agent.Turn, string) (setup, error) { return setup{}, nil },
		needs:        profile.OfAccount,
		interpret:    func(*call) {},
		needsNoLogin: func([]string) bool { return false },
	}
}

// Run takes one turn.
func (p Provider) Run(ctx context.Context, turn agent.Turn) (agent.Result, error) {
	result, err := agent.ResumeOrRestart(ctx, turn, p.launch)
	if failure, ok := errors.AsType[*agent.Failure](err); ok && failure.Kind == agent.UsageLimit {
		failure.OfModel = p.limitsEachModel
	}
	return result, err
}
