package claude

import (
	"encoding/json"
	"errors"
	"maps"

	"autodev/sidecar/internal/agent"
)

func (c *conversation) request(subtype string, fields object) {
	fields["subtype"] = subtype
	c.outbox <- object{"type": "control_request", "request_id": subtype, "request": fields}
}

// askTools asks which of the MCP servers' tools are marked read-only.
func (c *conversation) askTools() { c.request("mcp_status", object{}) }

func (c *conversation) onResponse(event controlResponse) {
	if event.Response.ID == costRequest {
		if c.meter.hearCost(event.Response.Response.Text) {
			c.reportUsage()
		}
		return
	}
	if event.Response.Error != "" {
		c.warn("Claude Code refused a request: " + event.Response.Error)
	}
	if size := event.Response.Response.ContextSize; size > 0 {
		c.contextSize = size
		c.ReportContext(c.contextUsed, size)
	}
	for _, server := range event.Response.Response.MCPServers {
		for _, tool := range server.Tools {
			c.readOnlyTools[agent.Spelled(mcpToolPrefix+server.Name+"__"+tool.Name)] = tool.Annotations.ReadOnly
		}
	}
}

func (c *conversation) onRequest(event controlRequest) {
	request := event.Request
	switch request.Subtype {
	case "hook_callback":
		if request.Callback == interjectHook {
			c.answer(event.ID, c.interjection(request.Input))
			return
		}
		var call toolCall
		if err := json.Unmarshal(request.Input, &call); err != nil {
			c.warn("Refused a tool call that could not be read: " + err.Error())
			c.refuseUnread(event.ID)
			return
		}
		c.answer(event.ID, hookAnswer(c.beforeUse(call)))
	case "can_use_tool":
		call := toolCall{Tool: request.Tool}
		_ = json.Unmarshal(request.Input, &call.Input) // Without it, the deed is named by its tool alone.
		c.answer(event.ID, permissionAnswer(c.whenAsked(call, request.Reason == "rule"), request.Input))
	default:
		c.respond(object{"subtype": "error", "request_id": event.ID, "error": "AutoDev does not answer " + request.Subtype})
	}
}

// refuseUnread denies a request of unknown sort, in the words of both.
func (c *conversation) refuseUnread(id string) {
	refusal := advice("AutoDev could not read this call. If it is very large, split it up.")
	answer := hookAnswer(refusal)
	maps.Copy(answer, permissionAnswer(refusal, nil))
	c.answer(id, answer)
}

func (c *conversation) answer(id string, answer object) {
	c.respond(object{"subtype": "success", "request_id": id, "response": answer})
}

func (c *conversation) respond(response object) {
	c.outbox <- object{"type": "control_response", "response": response}
}

func hookAnswer(refusal error) object {
	output := object{"hookEventName": "PreToolUse", "permissionDecision": "allow"}
	if errors.Is(refusal, errUndecided) {
		return object{}
	} else if refusal != nil {
		output["permissionDecision"], output["permissionDecisionReason"] = "deny", refusal.Error()
	}
	return object{"hookSpecificOutput": output}
}

func permissionAnswer(refusal error, input json.RawMessage) object {
	if refusal != nil {
		return object{"behavior": "deny", "message": refusal.Error()}
	}
	return object{"behavior": "allow", "updatedInput": input}
}
