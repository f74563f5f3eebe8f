package codex

import (
	"cmp"
	"encoding/json"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// item is one step of a Codex turn. Type says which other fields are set.
type item struct {
	ID                   string
	Type                 string
	Text                 string
	Command, Query, Path string
	Prompt               string
	Changes              []struct{ Path string }
	Server, Tool         string
	Arguments            json.RawMessage
	// These have other shapes in other types of item.
	Summary, Content, Status, Result json.RawMessage
}

// toolEvent reports the use of a tool, as it starts.
func (i item) toolEvent(turn agent.Turn) (event protocol.Event, ok bool) {
	event.Type = protocol.EventTool
	switch i.Type {
	case "commandExecution":
		event.Tool, event.Text = "shell", unwrapShell(i.Command)
	case "fileChange":
		paths := make([]string, len(i.Changes))
		for at, change := range i.Changes {
			paths[at] = turn.ShortPath(change.Path)
		}
		event.Tool, event.Text = "edit", strings.Join(paths, ", ")
	case "mcpToolCall":
		event.Tool = i.Tool
		if i.Server != agent.ToolServerName {
			event.Tool, event.Text = i.Server+"."+i.Tool, string(i.Arguments)
		}
	case "collabAgentToolCall":
		event.Tool, event.Text = i.Tool, i.Prompt
	case "sleep", "imageGeneration":
		event.Tool = i.Type
	case "imageView":
		event.Tool, event.Text = "view", turn.ShortPath(i.Path)
	}
	return event, event.Tool != ""
}

// outcomeEvent reports an item whose text is known only once it is complete.
func (i item) outcomeEvent() (event protocol.Event, ok bool) {
	switch i.Type {
	case "agentMessage", "plan":
		event = protocol.Event{Type: protocol.EventMessage, Text: i.Text}
	case "reasoning":
		event = protocol.Event{Type: protocol.EventThinking, Text: cmp.Or(paragraphs(i.Summary), paragraphs(i.Content))}
	case "webSearch":
		event = protocol.Event{Type: protocol.EventTool, Tool: "search", Text: i.Query}
	case "contextCompaction":
		event = protocol.Event{Type: protocol.EventNote, Text: "Codex compacted its context"}
	}
	return event, event.Text != ""
}

// mayBePost reports whether a completed item could have ended the turn.
// A command could, through `autodev tool`.
func (i item) mayBePost() bool {
	ends := i.Server == agent.ToolServerName && agent.EndsTurn(i.Tool)
	return ends && string(i.Status) == `"completed"` || i.Type == "commandExecution"
}

func (i item) resultText() string {
	var result struct{ Content []struct{ Text string } }
	if json.Unmarshal(i.Result, &result) != nil || len(result.Content) == 0 {
		return ""
	}
	return result.Content[0].Text
}

func paragraphs(list json.RawMessage) string {
	var texts []string
	_ = json.Unmarshal(list, &texts) // Anything else has no text to show.
	return strings.Join(texts, "\n\n")
}

// unwrapShell turns "/bin/bash -lc 'go test'" back into what the agent typed.
func unwrapShell(command string) string {
	words, err := shell.Fields(command, func(string) string { return "" })
	if err == nil && len(words) == 3 && (words[1] == "-lc" || words[1] == "-c") {
		return words[2]
	}
	return command
}
