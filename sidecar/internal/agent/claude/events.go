package claude

import (
	"fmt"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

func (c *conversation) onSystem(event systemEvent) {
	switch event.Subtype {
	case "init":
		c.onInit(event)
	case "api_retry":
		cause := "did not answer"
		if event.ErrorStatus != 0 {
			cause = fmt.Sprintf("answered with HTTP %d", event.ErrorStatus)
		}
		c.Notef("The model %s; Claude Code is trying again (attempt %d).", cause, event.Attempt)
	case "compact_boundary":
		c.Notef("Claude Code compacted its context")
	case "model_refusal_fallback":
		c.Notef("The model refused; Claude Code goes on with %s", event.FallbackModel)
	case "task_started", "task_updated", "task_notification":
		c.tasks.follow(event)
	}
}

// onInit is called at the start, and again whenever a task wakes the agent.
func (c *conversation) onInit(event systemEvent) {
	c.tasks.stopIdling()
	c.keySource = event.APIKeySource
	c.ReportSession(agent.Session{ID: event.SessionID, Spent: c.meter.session()})
	for _, server := range event.MCPServers {
		if server.Name == agent.ToolServerName && server.Status == "failed" {
			c.failure = agent.Failf(agent.Unusable, "Claude Code could not start AutoDev's tools (%s), so it cannot post", c.Tools.Command).WithFix("autodev doctor")
			c.child.End()
		}
	}
	c.askCost()
	// A result gives the context's size only when the turn is over. A summary makes no request to count tokens.
	c.request("get_context_usage", object{"detail": "summary"})
	c.askTools()
}

func (c *conversation) onAssistant(event assistantEvent) {
	if event.Parent == "" {
		c.apiError = event.Error
	}
	if event.Error != "" {
		return
	}
	c.Worked = true
	if event.Parent != "" { // A subagent's replies are not streamed.
		c.meter.count(event.Message.messageHead)
		c.messageCounted()
	}
	for _, block := range event.Message.Content {
		switch block.Type {
		case "thinking":
			c.emit(protocol.EventThinking, block.Thinking)
		case "text":
			c.emit(protocol.EventMessage, block.Text)
		case "tool_use":
			c.calls[block.ID] = true
			c.Emit(protocol.Event{
				Type: protocol.EventTool,
				Tool: strings.TrimPrefix(block.Name, ownToolPrefix),
				Text: strings.TrimPrefix(block.Input.subject(), c.Dir+string(filepath.Separator)),
			})
		}
	}
}

func (c *conversation) onStream(stream streamEvent) {
	switch stream.Event.Type {
	case "message_start":
		c.streaming[stream.Parent] = stream.Event.Message.ID
		c.meter.count(stream.Event.Message)
		if stream.Parent == "" { // The model is answering a request that was made after those hooks.
			agent.Acknowledge(c.interjected...)
			c.interjected = nil
		}
	case "message_delta":
		usage := c.meter.count(messageHead{ID: c.streaming[stream.Parent], Usage: stream.Event.Usage})
		if stream.Parent == "" {
			c.contextUsed = usage.Tokens()
			c.ReportContext(c.contextUsed, c.contextSize)
		}
		c.messageCounted()
	}
}

func (c *conversation) messageCounted() {
	if c.meter.asked == nil {
		c.reportUsage()
	}
	c.askCost()
}

func (c *conversation) reportUsage() {
	c.ReportUsage(c.meter.turn())
	c.ReportSession(agent.Session{ID: c.Result.Session.ID, Spent: c.meter.session()})
}

func (c *conversation) onResult(event resultEvent) {
	c.finished = true
	c.meter.settle(event)
	if event.IsError && c.failure == nil && event.Subtype != "error_max_budget_usd" {
		c.failure = c.failureOf(event)
	}
	if event.IsError || c.HasPosted() || len(c.tasks.running) == 0 {
		c.dismiss()
		return
	}
	c.tasks.awaitWaking()
}
