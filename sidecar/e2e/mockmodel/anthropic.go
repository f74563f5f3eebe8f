package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
)

const anthropicToolPrefix = "mcp__autodev__"

// anthropic is the Messages API.
type anthropic struct{}

type anthropicBlock struct {
	Type      string           `json:"type"`
	Text      string           `json:"text"`
	ID        string           `json:"id"`
	Name      string           `json:"name"`
	Input     json.RawMessage  `json:"input"`
	ToolUseID string           `json:"tool_use_id"`
	Content   anthropicContent `json:"content"`
	IsError   bool             `json:"is_error"`
}

// anthropicContent is sent as a list of blocks, or as a string that stands for one.
type anthropicContent []anthropicBlock

func (c *anthropicContent) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]anthropicBlock)(c))
	}
	*c = anthropicContent{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c anthropicContent) text() string {
	var texts []string
	for _, block := range c {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

func (anthropic) parse(body []byte) (Request, error) {
	var wire struct {
		Model        string           `json:"model"`
		System       anthropicContent `json:"system"`
		Tools        []anthropicBlock `json:"tools"`
		OutputConfig struct {
			Effort string `json:"effort"`
		} `json:"output_config"`
		Messages []struct {
			Role    Role             `json:"role"`
			Content anthropicContent `json:"content"`
		} `json:"messages"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, fmt.Errorf("read a Messages request: %w", err)
	}
	request := Request{Vendor: Anthropic, Model: wire.Model, Effort: wire.OutputConfig.Effort, System: wire.System.text()}
	for _, tool := range wire.Tools {
		request.Tools = append(request.Tools, strings.TrimPrefix(tool.Name, anthropicToolPrefix))
	}
	for _, message := range wire.Messages {
		request.History = append(request.History, message.Content.messages(message.Role)...)
	}
	return request, nil
}

// messages sets the CLI's own reminders apart, so that they never pass for a prompt.
func (c anthropicContent) messages(role Role) []Message {
	message := Message{Role: role}
	var said, reminders anthropicContent
	for _, block := range c {
		switch {
		case block.Type == "tool_use":
			name := strings.TrimPrefix(block.Name, anthropicToolPrefix)
			message.Calls = append(message.Calls, ToolCall{ID: block.ID, Name: name, Input: string(block.Input)})
		case block.Type == "tool_result":
			message.Results = append(message.Results, ToolResult{ID: block.ToolUseID, Text: block.Content.text(), IsError: block.IsError})
		case strings.HasPrefix(block.Text, "<system-reminder>"):
			reminders = append(reminders, block)
		default:
			said = append(said, block)
		}
	}
	message.Text = said.text()
	if len(reminders) == 0 {
		return []Message{message}
	}
	return []Message{{Role: System, Text: reminders.text()}, message}
}

func (anthropic) stream(w io.Writer, request Request, reply Reply, newID func(string) string) {
	sendEvent(w, "message_start", object{"message": object{
		"id": newID("msg"), "type": "message", "role": "assistant", "model": request.Model, "content": []any{},
		"usage": object{"input_tokens": reply.Usage.Input, "cache_read_input_tokens": reply.Usage.Cached, "output_tokens": 0},
	}})
	index := 0
	sendBlock := func(start object, deltas ...object) {
		sendEvent(w, "content_block_start", object{"index": index, "content_block": start})
		for _, delta := range deltas {
			sendEvent(w, "content_block_delta", object{"index": index, "delta": delta})
		}
		sendEvent(w, "content_block_stop", object{"index": index})
		index++
	}
	if reply.Thinking != "" {
		sendBlock(object{"type": "thinking", "thinking": ""},
			object{"type": "thinking_delta", "thinking": reply.Thinking},
			object{"type": "signature_delta", "signature": "scripted"})
	}
	if reply.Text != "" {
		sendBlock(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": reply.Text})
	}
	stopReason := "end_turn"
	for _, call := range reply.Calls {
		stopReason = "tool_use"
		name, input := anthropicCall(call)
		sendBlock(object{"type": "tool_use", "id": newID("toolu"), "name": name, "input": object{}},
			object{"type": "input_json_delta", "partial_json": string(encode(input))})
	}
	sendEvent(w, "message_delta", object{"delta": object{"stop_reason": cmp.Or(reply.StopReason, stopReason)}, "usage": object{"output_tokens": reply.Usage.Output}})
	sendEvent(w, "message_stop", object{})
}

func anthropicCall(call Call) (name string, input any) {
	switch call.kind {
	case shellCall:
		return "Bash", object{"command": call.command}
	case writeCall:
		return "Write", object{"file_path": call.path, "content": call.content}
	case autodevCall:
		return anthropicToolPrefix + call.name, call.args
	case nativeCall:
	}
	return call.name, call.args
}

func (anthropic) failureBody(failure Failure) any {
	return object{"type": "error", "error": object{"type": failure.Type, "message": failure.Message}}
}
