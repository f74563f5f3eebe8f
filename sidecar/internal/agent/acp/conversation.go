package acp

import (
	"context"
	"strings"
	"sync"

	sdk "github.com/coder/acp-go-sdk"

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
	*agent.Attempt
	provider Provider
	setup    setup
	link     *agent.Link
	// life ends the agent. halt ends it before it has finished, with the failure of the turn.
	life context.Context
	halt context.CancelCauseFunc

	// These belong to the goroutine that drives the link. live is false while the agent replays its history.
	live, resumable          bool
	meter                    meter
	contextUsed, contextSize int64

	// mu guards the rest.
	mu sync.Mutex
	// changed is signalled by change.
	changed *sync.Cond
	session agent.Session
	worked  bool
	calls   []*call
	speech  speech
	// refusals have yet to be explained to the model.
	refusals []string
	// interjected holds all that the plugin has been left, by number.
	interjected []agent.Interjection
}

func newConversation(ctx context.Context, provider Provider, attempt *agent.Attempt, extra setup) *conversation {
	c := &conversation{Attempt: attempt, provider: provider, setup: extra, session: attempt.Session, resumable: true}
	c.life, c.halt = context.WithCancelCause(ctx)
	c.changed, c.speech.emit = sync.NewCond(&c.mu), c.Emit
	c.meter = meter{priced: c.Priced, before: c.Session.Spent}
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

func (c *conversation) overhear(line []byte) {
	if c.provider.hasPlugin {
		c.overhearTaken(line)
		c.overhearSpent(line)
	}
	if c.setup.stuck != nil {
		if failure := c.setup.stuck(line); failure != nil && !c.HasPosted() {
			c.halt(failure)
		}
	}
}

// converse opens the session and prompts until the agent has nothing more to do.
func (c *conversation) converse() error {
	if err := c.open(); err != nil {
		return err
	}
	// ACP has no system prompt that every agent takes, and a session can lose its
	// opening to a failed request or a compaction. So each turn starts with the brief.
	prompt := []string{c.Brief + "\n\n" + briefEnding, c.Prompt}
	if c.live = true; c.provider.keepsChats {
		c.meter.chats = followGeminiChats(c.Turn, c.session.ID)
	}
	for range maxPrompts {
		if err := c.prompt(strings.Join(prompt, "\n\n")); err != nil {
			return err
		}
		c.change(func() { prompt, c.refusals = append([]string{refusalsHeading}, c.refusals...), nil })
		if len(prompt) == 1 || c.HasPosted() {
			break
		}
	}
	return nil
}

func (c *conversation) prompt(text string) error {
	var response sdk.PromptResponse
	request := sdk.PromptRequest{SessionId: c.sessionID(), Prompt: []sdk.ContentBlock{sdk.TextBlock(text)}}
	if err := c.call(sdk.AgentMethodSessionPrompt, request, &response); err != nil {
		return err
	}
	c.meter.settle(response.Usage)
	c.reportUsage()
	switch response.StopReason {
	case sdk.StopReasonMaxTokens:
		return agent.Failf(agent.ContextOverflow, "the model's context is full")
	case sdk.StopReasonRefusal, sdk.StopReasonMaxTurnRequests:
		c.Warnf("The agent stopped early: %s", response.StopReason)
	}
	return nil
}

// conclude is called once the agent is gone. The lock is held.
func (c *conversation) conclude() {
	c.speech.flush()
	c.Worked, c.Result.Usage, c.Result.Session = c.worked, c.meter.turn(), agent.Session{}
	if c.resumable {
		c.Result.Session = agent.Session{ID: c.session.ID, Spent: c.meter.before.Plus(c.Result.Usage)}
	}
}
