package codex

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// postResultLimit is how long to wait, after the post, for Codex to report its result.
const postResultLimit = time.Second

// conversation is one turn with one Codex process.
type conversation struct {
	turn       agent.Turn
	retryLimit time.Duration
	server     *server
	hook       hookServer
	user       setup

	session  agent.Session
	turnID   string
	meter    meter
	steering steering
	// calls holds the commands and tool calls that have not completed.
	calls map[string]bool
	// windows is the latest reading, and contextPercent how full the thread is.
	windows        []protocol.Window
	contextPercent float64
	// retryingSince is zero unless Codex has done nothing but retry since then.
	retryingSince time.Time
	// postResult is the tool's answer to the post, once Codex has reported it.
	postResult *string
	over       bool
	failure    error
}

func newConversation(turn agent.Turn, retryLimit time.Duration) *conversation {
	return &conversation{turn: turn, retryLimit: retryLimit, session: turn.Session, calls: map[string]bool{}, meter: meter{priced: turn.Priced, totals: map[string]tokens{}}}
}

// converse runs the conversation, and returns once Codex is gone. Calling end cancels ctx.
func (c *conversation) converse(ctx context.Context, end context.CancelCauseFunc) (err error) {
	// The hook is first called once the turn has begun.
	begun := make(chan string, 1)
	turnID := sync.OnceValue(func() (id string) {
		select {
		case id = <-begun:
		case <-ctx.Done():
		}
		return id
	})
	tools := sync.OnceValue(func() toolList {
		if turnID() == "" {
			return toolList{}
		}
		return c.server.listTools(ctx, c.session.ID)
	})
	if c.hook, err = serveHook(ctx, c.turn, begunTurn{turnID, tools}); err != nil {
		return err
	}
	defer c.hook.Close()
	direct := c.turn.Needing(c.hook.needs)
	direct.Env = withoutProxy(c.turn.Env)
	if c.server, err = startServer(ctx, direct); err != nil {
		return err
	}
	release := func() {}
	defer func() {
		c.server.close()
		release()
	}()
	c.server.notified = c.notified

	starting := time.AfterFunc(startLimit, func() { end(noAnswer(startLimit)) })
	defer starting.Stop()
	if c.user, err = readSetup(ctx, c.server, c.turn.Dir, c.turn.Env); err != nil {
		return err
	}
	var ownSandbox object
	if c.turn.Sandbox == nil {
		if err = c.user.config.checkOwnSandbox(runtime.GOOS); err != nil {
			return err
		}
		rules := filesystemRules(c.turn, c.user)
		release, ownSandbox = holdPlaceholders(ctx, rules), permissionProfile(rules, c.user)
	}
	if err = c.begin(ctx, ownSandbox); err != nil {
		return err
	}
	begun <- c.turnID
	starting.Stop()

	if err = c.follow(ctx); c.over || !c.turn.HasPosted() {
		return err
	}
	return c.windDown(ctx)
}

func (c *conversation) begin(ctx context.Context, profile object) error {
	hook, err := findHook(ctx, c.server, object{})
	if err != nil {
		return err
	}
	opened, err := openThread(ctx, c.server, c.turn, threadParams(c.turn, c.user, profile, c.hook.settings(), hook.trust()))
	if err != nil {
		return err
	}
	if err := requireHook(ctx, c.server, opened.id); err != nil {
		return err
	}
	c.session, c.meter.model = agent.Session{ID: opened.id}, opened.model
	c.turn.ReportSession(c.session)
	var reply struct{ Turn struct{ ID string } }
	err = c.server.call(ctx, "turn/start", turnParams(opened.id, c.turn, c.user), &reply)
	c.turnID = reply.Turn.ID
	return err
}

// follow handles Codex's messages until its turn is over or the agent has posted.
func (c *conversation) follow(ctx context.Context) error {
	ctx, stop := c.turn.WithGrace(ctx, postResultLimit)
	defer stop(nil)
	go c.relayInterjections(ctx, c.session.ID, c.turnID)
	for !c.over && c.postResult == nil {
		if _, err := c.server.next(ctx); err != nil {
			return err
		}
	}
	return c.failure
}

// windDown interrupts Codex before it can start anything more. Its history may then show
// the post as "aborted by user", so the true result is added after it. Waiting for Codex
// to record the result itself would let calls batched behind the post run.
func (c *conversation) windDown(ctx context.Context) error {
	c.server.request("turn/interrupt", object{"threadId": c.session.ID, "turnId": c.turnID})
	for !c.over {
		if _, err := c.server.next(ctx); err != nil {
			return err
		}
	}
	note := "Your post was delivered, even if it shows as aborted: AutoDev ends each turn at its post. Do not send it again."
	if c.postResult != nil && *c.postResult != "" {
		note += fmt.Sprintf(" Its result was: %q", *c.postResult)
	}
	item := object{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": note}}}
	return c.server.call(ctx, "thread/inject_items", object{"threadId": c.session.ID, "items": []object{item}}, new(any))
}
