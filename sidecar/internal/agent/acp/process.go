package acp

import (
	"context"
	"fmt"
	"os"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/sandbox"
)

// launch runs the agent once, and returns when it is gone.
func (p Provider) launch(ctx context.Context, turn agent.Turn) agent.Attempt {
	failed := func(failure *agent.Failure) agent.Attempt {
		return agent.Attempt{Result: agent.Result{Session: turn.Session}, Failure: failure}
	}
	scratch, err := os.MkdirTemp("", "autodev-acp-")
	if err != nil {
		return failed(p.crash(err))
	}
	defer os.RemoveAll(scratch)
	extra, err := p.configure(turn, scratch)
	if err != nil {
		return failed(p.unusable(fmt.Errorf("its settings: %w", err)))
	}
	turn = turn.Needing(p.needs).Needing(func(agent.Turn) sandbox.Policy {
		return sandbox.Policy{Sandbox: protocol.Sandbox{Read: []string{scratch}, Write: extra.writes}}
	})
	configured := turn
	configured.Env = slices.Concat(turn.Env, extra.env)
	child, err := configured.Start(p.cli, slices.Concat(p.serveArgs, extra.args)...)
	if err != nil {
		return failed(p.cli.StartFailure(turn.Program, err))
	}

	talk := newConversation(p, turn)
	talk.setup = extra
	talk.link = connect(child, talk)
	if p.hasPlugin {
		relaying, stop := context.WithCancel(ctx)
		defer stop()
		go talk.relayInterjections(relaying, scratch)
	}
	// Requests end with the process, so they need no deadline of their own.
	finished := make(chan struct{})
	var failure *agent.Failure
	go func() {
		defer close(finished)
		failure = p.failureOf(talk.converse(context.WithoutCancel(ctx)), talk.link)
	}()
	select {
	case <-finished:
	case <-ctx.Done():
	case <-talk.halted:
	case <-turn.Posted:
		talk.windDown(ctx, finished)
	}
	talk.link.close()
	<-finished
	return talk.conclude(failure)
}

// windDown gives an agent that has posted the time to keep its session, and to say what it spent.
func (c *conversation) windDown(ctx context.Context, finished <-chan struct{}) {
	ctx, cancel := context.WithTimeout(ctx, agent.Grace)
	defer cancel()
	go func() {
		defer cancel()
		select {
		case <-finished:
		case <-c.halted:
		case <-ctx.Done():
		}
	}()
	c.await(ctx, func() bool { return !c.postingBefore(len(c.calls)) })
	saving, stop := context.WithTimeout(ctx, c.provider.saveTime)
	defer stop()
	<-saving.Done()
	if c.provider.forgetsWhenCancelled || ctx.Err() != nil {
		return
	}
	// The write would block on an agent that has stopped reading.
	go c.link.SendNotification(ctx, sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: c.sessionID()}) //nolint:errcheck // It is ended anyway.
	<-ctx.Done()
}
