package codex

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// postResultLimit is how long to wait, after the post, for Codex to report its result.
const postResultLimit = time.Second

// conversation is one turn, or errand, with one Codex process.
type conversation struct {
	*agent.Attempt
	retryLimit time.Duration
	link       *agent.Link
	hook       hookServer
	user       setup

	// model is the one that Codex has chosen for the participant's thread.
	turnID, model string
	// totals holds the lifetime tokens of each thread.
	totals   map[string]tokens
	steering steering
	// toolList is given the one reply that listTools asks for.
	toolList chan json.RawMessage
	// calls holds the commands and tool calls that have not completed.
	calls map[string]bool
	// windows is the latest reading.
	windows []protocol.Window
	// retryingSince is zero unless Codex has done nothing but retry since then.
	retryingSince time.Time
	// postResult is the tool's answer to the post, once Codex has reported it.
	postResult *string
	over       bool
	failure    error
}

func newConversation(attempt *agent.Attempt, retryLimit time.Duration) *conversation {
	return &conversation{Attempt: attempt, retryLimit: retryLimit, totals: map[string]tokens{}, toolList: make(chan json.RawMessage, 1), calls: map[string]bool{}}
}

func (c *conversation) threadID() string { return c.Result.Session.ID }

// converse takes the turn, and returns once Codex is gone.
func (c *conversation) converse(ctx context.Context) (err error) {
	ctx, end := c.WithGrace(ctx, windDownLimit)
	defer end(nil)
	begun := make(chan string, 1)
	if err = c.serveHook(ctx, begun); err != nil {
		return err
	}
	defer c.hook.Close()
	if err = c.connect(ctx); err != nil {
		return err
	}
	release := func() {}
	defer func() {
		c.link.Close()
		release()
	}()

	starting := time.AfterFunc(startLimit, func() { end(cli.NoAnswer(startLimit)) })
	defer starting.Stop()
	if err = c.readSetup(ctx, object{"cwd": c.Dir}); err != nil {
		return err
	}
	var ownSandbox object
	if c.Sandbox == nil {
		if err = c.user.config.checkOwnSandbox(runtime.GOOS); err != nil {
			return err
		}
		rules := filesystemRules(c.Turn, c.user)
		release, ownSandbox = holdPlaceholders(ctx, rules), permissionProfile(rules, c.user)
	}
	if err = c.begin(ctx, ownSandbox); err != nil {
		return err
	}
	begun <- c.turnID
	starting.Stop()

	if err = c.follow(ctx); c.over || !c.HasPosted() {
		return err
	}
	return c.windDown(ctx)
}

func (c *conversation) begin(ctx context.Context, profile object) error {
	hook, err := c.findHook(ctx, object{})
	if err != nil {
		return err
	}
	opened, err := c.openThread(ctx, c.threadParams(profile, hook))
	if err != nil {
		return err
	}
	// Codex skips an untrusted hook in silence.
	if hook, err = c.findHook(ctx, object{"threadId": opened.Thread.ID}); err != nil || !hook.Enabled || hook.TrustStatus != "trusted" {
		return cmp.Or(err, errNoHook)
	}
	c.model = opened.Model
	c.ReportSession(agent.Session{ID: opened.Thread.ID})
	var reply struct{ Turn struct{ ID string } }
	err = c.call(ctx, "turn/start", c.turnParams(), &reply)
	c.turnID = reply.Turn.ID
	return err
}

// follow handles Codex's messages until its turn is over or the agent has posted.
func (c *conversation) follow(ctx context.Context) error {
	ctx, stop := c.WithGrace(ctx, postResultLimit)
	defer stop(nil)
	go c.relayInterjections(ctx, c.turnID)
	for !c.over && c.postResult == nil {
		if _, err := c.link.Next(ctx); err != nil {
			return err
		}
	}
	return c.failure
}

// windDown interrupts Codex before it can start anything more. Its history may then show
// the post as "aborted by user", so the true result is added after it. Waiting for Codex
// to record the result itself would let calls batched behind the post run.
func (c *conversation) windDown(ctx context.Context) error {
	c.link.Send(object{"id": "interrupt", "method": "turn/interrupt", "params": object{"threadId": c.threadID(), "turnId": c.turnID}})
	for !c.over {
		if _, err := c.link.Next(ctx); err != nil {
			return err
		}
	}
	note := "Your post was delivered, even if it shows as aborted: AutoDev ends each turn at its post. Do not send it again."
	if c.postResult != nil && *c.postResult != "" {
		note += fmt.Sprintf(" Its result was: %q", *c.postResult)
	}
	item := object{"type": "message", "role": "developer", "content": []object{{"type": "input_text", "text": note}}}
	return c.call(ctx, "thread/inject_items", object{"threadId": c.threadID(), "items": []object{item}}, new(any))
}
