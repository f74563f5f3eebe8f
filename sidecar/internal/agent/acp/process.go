package acp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/sandbox"
)

// launch runs the agent once, and returns when it is gone.
func (p Provider) launch(ctx context.Context, attempt *agent.Attempt) error {
	scratch, err := os.MkdirTemp("", "autodev-acp-")
	if err != nil {
		return p.failure(agent.Crashed, err)
	}
	defer os.RemoveAll(scratch)
	extra, err := p.configure(attempt.Turn, scratch)
	if err != nil {
		return p.failure(agent.Unusable, fmt.Errorf("its settings: %w", err))
	}
	attempt.Turn = attempt.Needing(p.needs).Needing(func(agent.Turn) sandbox.Policy {
		return sandbox.Policy{Sandbox: protocol.Sandbox{Read: []string{scratch}, Write: extra.writes}}
	})
	c := newConversation(ctx, p, attempt, extra)
	return c.run(func() error {
		go c.windDown()
		if p.hasPlugin {
			go c.relayInterjections(scratch)
		}
		return c.converse()
	})
}

// run starts the agent, calls talk, and returns once the agent is gone and all that it wrote has been heard.
func (c *conversation) run(talk func() error) (err error) {
	defer c.halt(nil)
	configured := c.Turn
	configured.Env = slices.Concat(c.Env, c.setup.env)
	if c.link, err = configured.Connect(c.life, c.provider.cli, c.hear, slices.Concat(c.provider.serveArgs, c.setup.args)...); err != nil {
		return err
	}
	defer c.link.Close()
	err = talk()
	c.link.End()
	for gone := error(nil); gone == nil; {
		_, gone = c.link.Next(context.Background())
	}
	c.change(c.conclude)
	switch {
	case c.life.Err() != nil:
		return context.Cause(c.life)
	case err == nil || c.HasPosted(): // After its post, it is ended on purpose.
		return nil
	}
	return c.provider.failureOf(err)
}

// call sends a request, and decodes its reply into result. It needs no deadline, as it ends with the agent.
func (c *conversation) call(method string, params, result any) error {
	reply, err := c.link.Call(context.Background(), method, params)
	switch {
	case err != nil:
		return err
	case reply.Error != nil:
		return reply.Error
	case reply.Cut:
		return c.provider.failure(agent.Crashed, errors.New("its answer is too long"))
	case reply.Damaged != nil, reply.Result != nil && json.Unmarshal(reply.Result, result) != nil:
		return c.provider.failure(agent.Crashed, fmt.Errorf("its answer to %s is malformed", method))
	}
	return nil
}

// hear offers no files and no terminal: agents use their own.
func (c *conversation) hear(m agent.Message) {
	if m.Cut {
		c.Warnf("Skipped a message of more than %d MB from the agent", agent.MaxMessageBytes>>20)
	} else if m.Damaged != nil {
		c.overhear(m.Damaged) // Programs print banners and logs here too.
	}
	var notification sdk.SessionNotification
	switch {
	case m.ID != nil && m.Method == sdk.ClientMethodSessionRequestPermission:
		go c.answer(m)
	case m.ID != nil && m.Method != "":
		go c.link.Refuse(m)
	case m.Method == sdk.ClientMethodSessionUpdate && json.Unmarshal(m.Params, &notification) == nil:
		c.update(notification.Update)
	}
}

func (c *conversation) answer(m agent.Message) {
	var request sdk.RequestPermissionRequest
	if err := json.Unmarshal(m.Params, &request); err != nil {
		c.link.Send(agent.Object{"id": m.ID, "error": sdk.NewInvalidParams(err.Error())})
		return
	}
	c.link.Send(agent.Object{"id": m.ID, "result": sdk.RequestPermissionResponse{Outcome: c.permit(request)}})
}

// windDown ends an agent that has posted, once it has had the time to keep its session, and to say what it spent.
func (c *conversation) windDown() {
	if alarm.Await(c.life, c.Posted) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(c.life, agent.Grace)
	defer cancel()
	context.AfterFunc(ctx, c.link.End) // which also frees a write to an agent that has stopped reading
	c.await(ctx, func() bool { return !c.postingBefore(len(c.calls)) })
	if alarm.Sleep(ctx, c.provider.saveTime) == nil && !c.provider.forgetsWhenCancelled {
		c.link.Send(agent.Object{"method": sdk.AgentMethodSessionCancel, "params": sdk.CancelNotification{SessionId: c.sessionID()}})
		<-ctx.Done()
	}
}
