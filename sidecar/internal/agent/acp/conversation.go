package acp

import (
	"context"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

const (
	// maxPrompts bounds how often one turn is told of refusals and goes on.
	maxPrompts = 50
	// refusalsHeading opens the prompt that explains refusals, as ACP's own carry no reason.
	refusalsHeading = "AutoDev, not the user, refused this. Your turn goes on."
	// briefEnding allows for agents that run a batch of calls all at once, or go on after a refusal.
	briefEnding = "Call post or verdict by itself, once your other calls have returned. " +
		"If a call comes back as cancelled or rejected by the user, it was AutoDev that refused it: " +
		"end your reply there, with no post, and you will be told why and what to do."
)

// conversation is one process's side of a turn.
type conversation struct {
	provider Provider
	turn     agent.Turn
	link     *link
	setup    setup
	// halted is closed when fatal is set.
	halted chan struct{}

	mu sync.Mutex
	// changed is signalled by change.
	changed   *sync.Cond
	session   agent.Session
	resumable bool
	unopened  bool
	// live is false while the agent replays its history.
	live, worked   bool
	calls          []*call
	speech         speech
	meter          meter
	contextUsed    int64
	contextSize    int64
	contextPercent float64
	// reported is the usage that the run last heard of.
	reported protocol.Usage
	// refusals have yet to be explained to the model.
	refusals []string
	// interjected holds all that the plugin has been left, by number.
	interjected []agent.Interjection
	// fatal is why the agent is ended before it has finished.
	fatal *agent.Failure
}

func newConversation(provider Provider, turn agent.Turn) *conversation {
	c := &conversation{provider: provider, turn: turn, session: turn.Session, resumable: true, halted: make(chan struct{})}
	c.changed, c.speech.emit, c.meter.before = sync.NewCond(&c.mu), turn.Emit, turn.Session.Spent
	c.meter.priced = turn.Priced
	return c
}

// change runs edit under the lock, and wakes whoever awaits.
func (c *conversation) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	c.changed.Broadcast()
}

// await returns once ready, which runs under the lock, is true, or ctx has ended.
func (c *conversation) await(ctx context.Context, ready func() bool) {
	defer context.AfterFunc(ctx, func() { c.change(func() {}) })()
	c.mu.Lock()
	defer c.mu.Unlock()
	for !ready() && ctx.Err() == nil {
		c.changed.Wait()
	}
}

func (c *conversation) sessionID() (id sdk.SessionId) {
	c.change(func() { id = sdk.SessionId(c.session.ID) })
	return id
}

func (c *conversation) warn(text string) {
	c.turn.Emit(protocol.Event{Type: protocol.EventWarning, Text: text})
}

// halt ends the agent, and fails the turn.
func (c *conversation) halt(failure *agent.Failure) {
	c.change(func() {
		if c.fatal == nil {
			c.fatal = failure
			close(c.halted)
		}
	})
}

func (c *conversation) overhear(line []byte) {
	c.overhearTaken(line)
	if c.provider.spent != nil {
		if request, ok := c.provider.spent(line); ok {
			c.change(func() {
				c.fill(c.meter.count(request).Tokens())
				c.reportUsage()
			})
		}
	}
	if failure := c.setup.failureIn(line); failure != nil && !c.turn.HasPosted() {
		c.halt(failure)
	}
}

// converse opens the session and prompts until the agent has nothing more to do.
func (c *conversation) converse(ctx context.Context) error {
	if err := c.open(ctx); err != nil {
		return err
	}
	// ACP has no system prompt that every agent takes, and a session can lose its
	// opening to a failed request or a compaction. So each turn starts with the brief.
	prompt := []string{c.turn.Brief + "\n\n" + briefEnding, c.turn.Prompt}
	c.change(func() {
		if c.live = true; c.provider.keepsChats {
			c.meter.chats = followGeminiChats(c.turn, c.session.ID)
		}
	})
	for range maxPrompts {
		if err := c.prompt(ctx, strings.Join(prompt, "\n\n")); err != nil {
			return err
		}
		c.change(func() { prompt, c.refusals = append([]string{refusalsHeading}, c.refusals...), nil })
		if len(prompt) == 1 || c.turn.HasPosted() {
			break
		}
	}
	return nil
}

func (c *conversation) prompt(ctx context.Context, text string) error {
	response, err := sdk.SendRequest[sdk.PromptResponse](c.link.Connection, ctx, sdk.AgentMethodSessionPrompt,
		sdk.PromptRequest{SessionId: c.sessionID(), Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}})
	if err != nil {
		return err
	}
	c.change(func() {
		c.meter.settle(response.Usage)
		c.reportUsage()
	})
	switch response.StopReason {
	case sdk.StopReasonMaxTokens:
		return &agent.Failure{Kind: agent.ContextOverflow, Message: "the model's context is full"}
	case sdk.StopReasonRefusal, sdk.StopReasonMaxTurnRequests:
		c.warn("The agent stopped early: " + string(response.StopReason))
	}
	return nil
}

// conclude is called once the agent is gone.
func (c *conversation) conclude(failure *agent.Failure) agent.Attempt {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.speech.flush()
	last := agent.Attempt{Result: agent.Result{Usage: c.meter.turn(), ContextPercent: c.contextPercent}, Failure: failure, Worked: c.worked, Unopened: c.unopened}
	if c.resumable {
		last.Result.Session = agent.Session{ID: c.session.ID, Spent: c.meter.session()}
	}
	if c.turn.HasPosted() {
		last.Failure = nil // It was ended on purpose.
	}
	if c.fatal != nil {
		last.Failure = c.fatal
	}
	return last
}
