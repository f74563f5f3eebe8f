package codex

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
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

	session agent.Session
	turnID  string
	meter   meter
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
	return &conversation{turn: turn, retryLimit: retryLimit, session: turn.Session, calls: map[string]bool{}, meter: meter{totals: map[string]tokens{}}}
}

// hold runs the conversation, and returns once Codex is gone. Calling end cancels ctx.
func (c *conversation) hold(ctx context.Context, end context.CancelCauseFunc) (err error) {
	if c.hook, err = serveHook(ctx, c.turn); err != nil {
		return err
	}
	defer c.hook.Close()
	if c.server, err = startServer(ctx, c.turn.Program, c.turn.Dir, withoutProxy(c.turn.Env), c.turn.Emit); err != nil {
		return err
	}
	release := func() {}
	defer func() {
		c.server.close()
		release()
	}()
	c.server.notified = c.notified
	c.turn.Started(c.server.child.Process)

	starting := time.AfterFunc(startLimit, func() { end(noAnswer(startLimit)) })
	defer starting.Stop()
	if c.user, err = readSetup(ctx, c.server, c.turn.Dir, c.turn.Env); err != nil {
		return err
	}
	rules := filesystemRules(c.turn, c.user)
	release = holdPlaceholders(ctx, rules)
	if err = c.begin(ctx, permissionProfile(rules, c.user)); err != nil {
		return err
	}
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
	threadID, err := openThread(ctx, c.server, c.turn, threadParams(c.turn, c.user, profile, c.hook.settings(), hook.trust()))
	if err != nil {
		return err
	}
	if err := requireHook(ctx, c.server, threadID); err != nil {
		return err
	}
	c.session = agent.Session{ID: threadID}
	if c.turn.SessionOpened != nil {
		c.turn.SessionOpened(c.session)
	}
	var reply struct{ Turn struct{ ID string } }
	err = c.server.call(ctx, "turn/start", turnParams(threadID, c.turn, c.user), &reply)
	c.turnID = reply.Turn.ID
	return err
}

// follow handles Codex's messages until its turn is over or the agent has posted.
func (c *conversation) follow(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	go endAfterPost(ctx, c.turn.Posted, postResultLimit, stop)
	go c.server.relayInterjections(ctx, c.turn.Interjections, c.session.ID, c.turnID)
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

// notification holds the fields of every notification that a turn acts on.
type notification struct {
	ThreadID, TurnID string
	Turn             struct {
		ID    string
		Error *turnError
	}
	Item       item
	TokenUsage struct {
		Total, Last        tokens
		ModelContextWindow int64
	}
	RateLimits       rateLimits
	Error            turnError
	WillRetry        bool
	Message, Summary string
}

func (c *conversation) notified(m message) {
	defer func() { c.turn.Pulse(len(c.calls) > 0) }()
	var handle func(notification)
	switch m.Method {
	case "turn/started":
		handle = c.turnStarted
	case "turn/completed":
		handle = c.turnCompleted
	case "item/started":
		handle = c.itemStarted
	case "item/completed":
		handle = c.itemCompleted
	case "thread/tokenUsage/updated":
		handle = c.usageUpdated
	case "account/rateLimits/updated":
		handle = c.limitsUpdated
	case "error":
		handle = c.requestFailed
	case "warning", "configWarning":
		handle = c.warned
	default:
		return
	}
	var n notification
	if !m.damaged {
		if err := json.Unmarshal(m.Params, &n); err != nil {
			c.server.warn("skipped a malformed %s from Codex: %v", m.Method, err)
			m.damaged = true
		}
	}
	// A turn ends even if the details of its end cannot be read.
	if !m.damaged || m.Method == "turn/completed" {
		handle(n)
	}
}

// fromSubagent tells the threads that Codex starts for itself from the participant's own.
func (c *conversation) fromSubagent(n notification) bool {
	return n.ThreadID != "" && n.ThreadID != c.session.ID
}

func (c *conversation) turnStarted(n notification) {
	if !c.fromSubagent(n) {
		c.turnID = n.Turn.ID
	}
}

func (c *conversation) turnCompleted(n notification) {
	if c.fromSubagent(n) {
		return
	}
	c.over = true
	if n.Turn.Error != nil {
		c.failure = c.failureOf(*n.Turn.Error)
	}
}

func (c *conversation) itemStarted(n notification) {
	c.retryingSince = time.Time{}
	if event, ok := n.Item.toolEvent(c.turn.Dir); ok {
		c.calls[n.Item.ID] = true
		c.turn.Emit(event)
	}
}

func (c *conversation) itemCompleted(n notification) {
	delete(c.calls, n.Item.ID)
	if event, ok := n.Item.outcomeEvent(); ok {
		c.turn.Emit(event)
	}
	if c.postResult == nil && n.Item.mayBePost() && c.turn.HasPosted() {
		c.postResult = new(n.Item.resultText())
	}
}

func (c *conversation) usageUpdated(n notification) {
	if usage := n.TokenUsage; !c.fromSubagent(n) {
		c.contextPercent = c.turn.ReportContext(usage.Last.InputTokens+usage.Last.OutputTokens, usage.ModelContextWindow)
	}
	// Resuming a thread replays the usage of its last turn.
	replayed := !c.fromSubagent(n) && n.TurnID != c.turnID
	if c.meter.record(n.ThreadID, n.TokenUsage.Total, n.TokenUsage.Last, replayed) {
		c.turn.Emit(protocol.Event{Type: protocol.EventUsage, Usage: c.meter.spent})
	}
}

// requestFailed bounds Codex's retries, which never stop for a server that is down.
// A final error is left to turn/completed, which repeats it.
func (c *conversation) requestFailed(n notification) {
	if !n.WillRetry {
		return
	}
	switch {
	case c.retryingSince.IsZero():
		c.retryingSince = time.Now()
		c.server.warn("Codex is retrying: %s", n.Error.text())
	case time.Since(c.retryingSince) >= c.retryLimit:
		c.over, c.failure = true, &agent.Failure{Kind: agent.Outage, Message: n.Error.text()}
	}
}

// warned passes Codex's warnings on once a session, as it repeats them at every start.
func (c *conversation) warned(n notification) {
	text := n.Message + n.Summary
	if c.turn.Session.ID == "" && !strings.Contains(text, "will use the bundled bubblewrap") {
		c.server.warn("Codex: %s", text)
	}
}
