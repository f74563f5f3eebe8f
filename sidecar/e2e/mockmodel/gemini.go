package mockmodel

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const geminiToolPrefix = "mcp_autodev_"

// gemini is the Gemini API, which names the model in the path.
type gemini struct{ model string }

func (s *Server) serveGemini(w http.ResponseWriter, r *http.Request) {
	model, method, _ := strings.Cut(r.PathValue("call"), ":")
	if method != "streamGenerateContent" {
		http.NotFound(w, r)
		return
	}
	s.handler(gemini{model})(w, r)
}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text         string
		FunctionCall *struct {
			ID, Name string
			Args     json.RawMessage
		}
		FunctionResponse *struct {
			ID       string
			Response struct{ Output, Error string }
		}
	}
}

func (c geminiContent) message() Message {
	message := Message{Role: User}
	if c.Role == "model" {
		message.Role = Assistant
	}
	var texts []string
	for _, part := range c.Parts {
		switch call, result := part.FunctionCall, part.FunctionResponse; {
		case call != nil:
			name := strings.TrimPrefix(call.Name, geminiToolPrefix)
			message.Calls = append(message.Calls, ToolCall{ID: call.ID, Name: name, Input: string(call.Args)})
		case result != nil:
			said := result.Response
			message.Results = append(message.Results, ToolResult{ID: result.ID, Text: cmp.Or(said.Error, said.Output), IsError: said.Error != ""})
		default:
			texts = append(texts, part.Text)
		}
	}
	message.Text = strings.Join(texts, "\n")
	return message
}

func (g gemini) parse(body []byte) (Request, error) {
	var wire struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
		GenerationConfig  struct {
			ThinkingConfig struct{ ThinkingLevel string }
		}
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, fmt.Errorf("read a Gemini request: %w", err)
	}
	request := Request{
		Vendor: Google, Model: g.model, System: wire.SystemInstruction.message().Text,
		Effort: strings.ToLower(wire.GenerationConfig.ThinkingConfig.ThinkingLevel),
	}
	for _, group := range wire.Tools {
		for _, tool := range group.FunctionDeclarations {
			request.Tools = append(request.Tools, strings.TrimPrefix(tool.Name, geminiToolPrefix))
		}
	}
	for _, content := range wire.Contents {
		request.History = append(request.History, content.message())
	}
	return request, nil
}

func (gemini) stream(w io.Writer, _ Request, reply Reply, newID func(string) string) {
	var parts []object
	if reply.Thinking != "" {
		parts = append(parts, object{"text": reply.Thinking, "thought": true})
	}
	if reply.Text != "" {
		parts = append(parts, object{"text": reply.Text})
	}
	for _, call := range reply.Calls {
		name, args := geminiCall(call)
		parts = append(parts, object{"functionCall": object{"id": newID("call"), "name": name, "args": args}})
	}
	used := reply.Usage
	_, _ = fmt.Fprintf(w, "data: %s\n\n", encode(object{
		"candidates": []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{
			"promptTokenCount": used.Input + used.Cached, "cachedContentTokenCount": used.Cached,
			"candidatesTokenCount": used.Output - used.Thinking, "thoughtsTokenCount": used.Thinking,
			"totalTokenCount": used.Input + used.Cached + used.Output,
		},
	}))
}

func geminiCall(call Call) (name string, args any) {
	switch call.kind {
	case shellCall:
		return "run_shell_command", object{"command": call.command, "description": "A scripted command"}
	case writeCall:
		return "write_file", object{"file_path": call.path, "content": call.content}
	case autodevCall:
		return geminiToolPrefix + call.name, call.args
	case nativeCall:
	}
	return call.name, call.args
}

func (gemini) failureBody(failure Failure) any {
	return object{"error": object{"code": failure.Status, "status": failure.Type, "message": failure.Message}}
}
