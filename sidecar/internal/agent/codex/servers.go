package codex

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"autodev/sidecar/internal/agent"
)

const (
	// toolListID marks the request for the servers' tools, whose reply the hook waits for.
	toolListID    = "tool-list"
	toolListLimit = time.Minute
)

// toolList is Codex's reply to mcpServerStatus/list.
type toolList struct {
	Data []struct {
		Name  string
		Tools map[string]struct {
			Name        string
			Annotations struct{ ReadOnlyHint bool }
		}
	}
}

// listTools asks while another goroutine drives the link. With no answer, no tool counts as read-only.
func (c *conversation) listTools(ctx context.Context) (list toolList) {
	c.link.Send(object{"id": toolListID, "method": "mcpServerStatus/list", "params": object{"threadId": c.threadID(), "detail": "toolsAndAuthOnly"}})
	select {
	case reply := <-c.toolList:
		_ = json.Unmarshal(reply, &list)
	case <-time.After(toolListLimit):
	case <-ctx.Done():
	}
	return list
}

// readsOnly finds a tool by its name in the hook, where Codex has respelled it.
func (l toolList) readsOnly(tool agent.ServerTool) (marked bool) {
	letters := func(name string) string { return strings.ToLower(strings.ReplaceAll(agent.Spelled(name), "_", "")) }
	for _, server := range l.Data {
		for _, listed := range server.Tools {
			if letters(server.Name+listed.Name) != letters(tool.Server+tool.Name) {
				continue
			}
			if marked = listed.Annotations.ReadOnlyHint; !marked {
				return false
			}
		}
	}
	return marked
}
