package acp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/proc"
)

const probeTimeout = 2 * time.Minute

// Probe opens a session and sends no prompt: ACP has no other way to ask about a login.
func (p Provider) Probe(ctx context.Context, program, env []string) agent.Health {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	var health agent.Health
	var err error
	if health.Path, err = proc.LookPath(p.cli.Command(program)[0], "", env); err != nil {
		health.Failure = p.cli.StartFailure(program, err)
		return health
	}
	if p.needsNoLogin(env) {
		health.Version, health.Failure = p.version(ctx, program, env)
	} else {
		health.Version, health.Failure = p.greet(ctx, program, env)
	}
	if ctx.Err() != nil {
		health.Failure = p.crash(errors.New("it did not answer in time"))
	}
	health.LoggedIn = health.Failure == nil
	return health
}

func (p Provider) version(ctx context.Context, program, env []string) (string, *agent.Failure) {
	answer, err := proc.Query(ctx, proc.Spec{Argv: p.cli.Command(program, "--version"), Env: env})
	if err == nil && answer.ExitCode != 0 {
		err = fmt.Errorf("exit code %d. %s", answer.ExitCode, answer.StderrTail)
	}
	if version := agent.VersionIn(answer.Stdout); err == nil && version != "" {
		return version, nil
	}
	failure := p.crash(errors.Join(fmt.Errorf("it gave %.200q for its version", answer.Stdout), err))
	failure.Fix = p.cli.Install
	return "", failure
}

// greet opens its session in the home folder, where no repository's settings apply.
func (p Provider) greet(ctx context.Context, program, env []string) (version string, failure *agent.Failure) {
	scratch, err := os.MkdirTemp("", "autodev-acp-")
	if err != nil {
		return "", p.crash(err)
	}
	defer os.RemoveAll(scratch)
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	listener := probeListener{giveUp: giveUp}
	if p.logIn != nil {
		listener.setup = p.logIn(env, scratch)
	}
	child, err := agent.Turn{Program: program, Env: slices.Concat(env, listener.setup.env)}.Start(p.cli, p.serveArgs...)
	if err != nil {
		return "", p.crash(err)
	}
	l := connect(child, listener)
	defer l.close()
	defer context.AfterFunc(ctx, child.End)()
	hello, err := l.initialize(ctx)
	if err == nil {
		_, err = l.newSession(ctx, proc.Home(env), []sdk.McpServer{})
	}
	if hello.AgentInfo != nil {
		version = hello.AgentInfo.Version
	}
	return version, p.failureOf(cmp.Or(context.Cause(ctx), err), l)
}

// probeListener is the listener of a session that is never prompted.
type probeListener struct {
	setup  setup
	giveUp context.CancelCauseFunc
}

func (probeListener) update(sdk.SessionUpdate) {}
func (probeListener) warn(string)              {}

func (l probeListener) overhear(line []byte) {
	if failure := l.setup.failureIn(line); failure != nil {
		l.giveUp(failure)
	}
}

func (probeListener) permit(context.Context, sdk.RequestPermissionRequest) sdk.RequestPermissionOutcome {
	return sdk.NewRequestPermissionOutcomeCancelled()
}
