package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

const (
	maxWarnings = 10
	// policySeconds is how long an answer may take: the run may be making a checkpoint.
	policySeconds = 3600
)

// These find, in an event that cannot be decoded, what Claude Code is waiting for.
// Text inside a JSON string cannot match, as its quotes are escaped.
var (
	requestPattern = text.Pattern(`^\{"type":"control_request","request_id":"([^"]+)"`)
	resultPattern  = text.Pattern(`"type":"result"|"total_cost_usd":`)
)

// toolResultPattern finds the calls that an event ends, even one too long to decode.
var toolResultPattern = text.Pattern(`"tool_use_id":"([^"]+)"`)

// conversation follows one process's events. It is used from one goroutine.
type conversation struct {
	*agent.Attempt
	child  *proc.Child
	outbox chan object
	// dismiss tells Claude Code that there is nothing more to say, and ends it if it has not exited within agent.Grace.
	dismiss func()

	// readOnlyTools are the user's MCP tools, and whether their server says they only read.
	readOnlyTools map[string]bool
	meter         meter
	// The context is that of the participant's own thread, not its subagents'.
	contextUsed, contextSize int64
	// usedUp is set while the latest reading says that a window is.
	usedUp protocol.Window

	keySource string
	// apiError is Claude Code's name for why the latest model request failed, a subagent's aside.
	apiError string
	finished bool
	failure  error
	warnings int

	// streaming holds the id of the reply under way, by the subagent that makes it.
	streaming map[string]string
	// calls holds the tool calls that have no result yet.
	calls map[string]bool
	tasks tasks
	// interjected holds what hooks have added to the next request.
	interjected []agent.Interjection
}

func newConversation(attempt *agent.Attempt, child *proc.Child, dismiss func()) *conversation {
	return &conversation{
		Attempt: attempt, child: child, outbox: make(chan object, outboxSize), dismiss: dismiss,
		readOnlyTools: map[string]bool{}, streaming: map[string]string{}, calls: map[string]bool{},
		tasks: tasks{running: map[string]bool{}, giveUp: dismiss},
		meter: meter{priced: attempt.Priced, before: attempt.Session.Spent, messages: map[string]price.Tokens{}},
	}
}

func (c *conversation) open() {
	hooks := object{"PreToolUse": []object{{"hookCallbackIds": []string{"policy"}, "timeout": policySeconds}}}
	if c.Interjections != nil {
		callback := []object{{"hookCallbackIds": []string{interjectHook}}}
		hooks["PostToolUse"], hooks["PostToolUseFailure"] = callback, callback
	}
	c.request("initialize", object{"appendSystemPrompt": c.Brief, "hooks": hooks})
	c.outbox <- object{
		"type":    "user",
		"message": object{"role": "user", "content": c.Prompt},
		// Else "@path" in a quoted post would attach that file, and "/word" run a command.
		"client_composed": true,
	}
}

func (c *conversation) receive(line []byte, cut bool) {
	switch {
	case cut:
		c.skip(line, fmt.Sprintf("it is over %d MB", maxEventBytes>>20))
	case len(line) > 0:
		if err := c.dispatch(line); err != nil {
			c.skip(line, err.Error())
		}
	}
	if bytes.HasPrefix(line, []byte(`{"type":"user"`)) {
		for _, result := range toolResultPattern().FindAllSubmatch(line, -1) {
			delete(c.calls, string(result[1]))
		}
		// A search can find the tools of a connector that was not ready at the start.
		if bytes.Contains(line, []byte(`"type":"tool_reference"`)) {
			c.askTools()
		}
	}
	c.Pulse(len(c.calls) > 0 || c.tasks.idle != nil)
}

func (c *conversation) dispatch(line []byte) error {
	var event struct{ Type string }
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	switch event.Type {
	case "system":
		return decodeFor(c.onSystem, line)
	case "assistant":
		return decodeFor(c.onAssistant, line)
	case "stream_event":
		return decodeFor(c.onStream, line)
	case "control_request":
		return decodeFor(c.onRequest, line)
	case "control_response":
		return decodeFor(c.onResponse, line)
	case "rate_limit_event":
		return decodeFor(c.onRateLimit, line)
	case "result":
		return decodeFor(c.onResult, line)
	}
	return nil
}

func decodeFor[Event any](handle func(Event), line []byte) error {
	var event Event
	if err := json.Unmarshal(line, &event); err != nil {
		return err
	}
	handle(event)
	return nil
}

// skip passes over an unreadable event without leaving Claude Code waiting on it.
func (c *conversation) skip(line []byte, why string) {
	c.warn(fmt.Sprintf("Skipped an event from Claude Code (%s): %.80q", why, line))
	if request := requestPattern().FindSubmatch(line); request != nil {
		c.refuseUnread(string(request[1]))
	} else if resultPattern().Match(line) {
		c.finished = true
		c.dismiss()
	}
}

// conclude is called once the process is gone.
func (c *conversation) conclude() error {
	c.tasks.stopIdling()
	for line := range strings.Lines(c.child.StderrTail()) {
		// Such as for an effort that it does not know, and ignores.
		if warning, ok := strings.CutPrefix(line, "Warning: "); ok {
			c.warn("Claude Code: " + strings.TrimSpace(warning))
		} else if strings.HasPrefix(line, "Ignoring ") && c.Session.ID == "" {
			// Such as the allow rules of a repository that is not trusted. It says so at every start.
			c.warn("Claude Code: " + strings.TrimSpace(line))
		}
	}
	c.Result.Usage, c.Result.Session.Spent = c.meter.turn(), c.meter.session()
	if c.Result.Session.ID == "" {
		c.Result.Session = agent.Session{}
	}
	switch {
	case c.HasPosted():
		return nil
	case !c.finished && c.failure == nil:
		return cli.Exited(c.child)
	}
	return c.failure
}

func (c *conversation) emit(kind protocol.EventType, text string) {
	if strings.TrimSpace(text) != "" {
		c.Emit(protocol.Event{Type: kind, Text: text})
	}
}

func (c *conversation) warn(text string) {
	if c.warnings++; c.warnings <= maxWarnings {
		c.emit(protocol.EventWarning, text)
	}
}
