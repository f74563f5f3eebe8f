package claude

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/price"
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
	turn    agent.Turn
	process *process
	policy  policy
	meter   meter
	context fullness
	// usedUp is set while the latest reading says that a window is.
	usedUp protocol.Window

	sessionID string
	keySource string
	// apiError is Claude Code's name for why the latest model request failed, a subagent's aside.
	apiError string
	answered bool
	finished bool
	failure  *agent.Failure
	warnings int

	// streaming holds the id of the reply under way, by the subagent that makes it.
	streaming map[string]string
	// calls holds the tool calls that have no result yet.
	calls map[string]bool
	tasks tasks
	// interjected holds what hooks have added to the next request.
	interjected []agent.Interjection
}

func newConversation(turn agent.Turn, p *process) *conversation {
	return &conversation{
		turn: turn, process: p, sessionID: turn.Session.ID, calls: map[string]bool{},
		tasks:  tasks{running: map[string]bool{}, giveUp: p.dismiss},
		policy: policy{turn: turn, readOnlyTools: map[string]bool{}},
		meter:  meter{priced: turn.Priced, before: turn.Session.Spent, messages: map[string]price.Tokens{}}, streaming: map[string]string{},
	}
}

func (c *conversation) open() {
	c.request("initialize", object{
		"appendSystemPrompt": c.turn.Brief,
		"hooks":              c.withInterjections(object{"PreToolUse": []object{{"hookCallbackIds": []string{"policy"}, "timeout": policySeconds}}}),
	})
	c.process.outbox <- object{
		"type":    "user",
		"message": object{"role": "user", "content": c.turn.Prompt},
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
	c.turn.Pulse(len(c.calls) > 0 || c.tasks.idle != nil)
}

func (c *conversation) dispatch(line []byte) error {
	var event struct {
		Type string `json:"type"`
	}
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
		c.process.dismiss()
	}
}

// conclude is called once the process is gone.
func (c *conversation) conclude() agent.Attempt {
	c.tasks.stopIdling()
	child := c.process.child
	for line := range strings.Lines(child.StderrTail()) {
		// Such as for an effort that it does not know, and ignores.
		if warning, ok := strings.CutPrefix(line, "Warning: "); ok {
			c.warn("Claude Code: " + strings.TrimSpace(warning))
		} else if strings.HasPrefix(line, "Ignoring ") && c.turn.Session.ID == "" {
			// Such as the allow rules of a repository that is not trusted. It says so at every start.
			c.warn("Claude Code: " + strings.TrimSpace(line))
		}
	}
	end := agent.Attempt{Failure: c.failure, Worked: c.answered, Result: agent.Result{Usage: c.meter.turn(), ContextPercent: c.context.percent}}
	if c.sessionID != "" {
		end.Result.Session = c.session()
	}
	switch {
	case c.turn.HasPosted():
		end.Failure = nil
	case !c.finished && c.failure == nil:
		end.Failure = exitFailure(child.ExitCode(), child.StderrTail())
	}
	return end
}

func (c *conversation) emit(kind protocol.EventType, text string) {
	if strings.TrimSpace(text) != "" {
		c.turn.Emit(protocol.Event{Type: kind, Text: text})
	}
}

func (c *conversation) warn(text string) {
	if c.warnings++; c.warnings <= maxWarnings {
		c.emit(protocol.EventWarning, text)
	}
}
