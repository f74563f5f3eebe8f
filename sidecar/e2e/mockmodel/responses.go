package mockmodel

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
)

const responsesNamespace = "mcp__autodev"

// responses is the Responses API, with Codex's tools.
type responses struct{}

type responsesItem struct {
	Type      string           `json:"type"`
	Role      Role             `json:"role"`
	Text      string           `json:"text"`
	Content   responsesContent `json:"content"`
	CallID    string           `json:"call_id"`
	Namespace string           `json:"namespace"`
	Name      string           `json:"name"`
	Arguments string           `json:"arguments"`
	Input     string           `json:"input"`
	Output    responsesContent `json:"output"`
	Tools     []responsesItem  `json:"tools"`
}

// responsesContent is sent as a list of parts, or as a string that stands for one.
type responsesContent []responsesItem

func (c *responsesContent) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]responsesItem)(c))
	}
	*c = responsesContent{{}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c responsesContent) text() string {
	texts := make([]string, len(c))
	for at, part := range c {
		texts[at] = part.Text
	}
	return strings.Join(texts, "\n")
}

var (
	// codexContext matches what Codex itself says in the user's name.
	codexContext = regexp.MustCompile(`^(# AGENTS\.md|<(environment_context|turn_aborted|skill)>)`)
	// codexError stands in for the flag that this API's tool results lack.
	codexError = regexp.MustCompile(`(?m)^(Process exited with code [1-9]|Exit code: [1-9]|Script failed|patch rejected)`)
)

func (responses) parse(body []byte) (Request, error) {
	var wire struct {
		Model        string          `json:"model"`
		Instructions string          `json:"instructions"`
		Tools        []responsesItem `json:"tools"`
		Input        []responsesItem `json:"input"`
		Reasoning    struct {
			Effort string `json:"effort"`
		} `json:"reasoning"`
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, fmt.Errorf("read a Responses request: %w", err)
	}
	request := Request{
		Vendor: OpenAI, Model: wire.Model, Effort: wire.Reasoning.Effort,
		System: wire.Instructions, Tools: responsesToolNames("", wire.Tools),
	}
	for _, item := range wire.Input {
		switch {
		case item.Type == "additional_tools":
			request.Tools = append(request.Tools, responsesToolNames("", item.Tools)...)
		case item.Role == "developer" && len(request.History) == 0:
			request.System += "\n" + item.Content.text()
		case item.Type != "reasoning":
			request.History = append(request.History, item.message())
		}
	}
	return request, nil
}

func (item responsesItem) message() Message {
	text := item.Content.text()
	switch {
	case strings.HasSuffix(item.Type, "_call"):
		call := ToolCall{ID: item.CallID, Name: responsesToolName(item.Namespace, item.Name), Input: item.Arguments + item.Input}
		return Message{Role: Assistant, Calls: []ToolCall{call}}
	case strings.HasSuffix(item.Type, "_call_output"):
		output := item.Output.text()
		return Message{Role: User, Results: []ToolResult{{ID: item.CallID, Text: output, IsError: codexError.MatchString(output)}}}
	case item.Role == Assistant, item.Role == User && !codexContext.MatchString(text):
		return Message{Role: item.Role, Text: text}
	}
	return Message{Role: System, Text: text}
}

func responsesToolNames(namespace string, tools []responsesItem) []string {
	var names []string
	for _, tool := range tools {
		switch {
		case tool.Type == "namespace":
			names = append(names, responsesToolNames(tool.Name, tool.Tools)...)
		case tool.Name == "":
			names = append(names, tool.Type)
		default:
			names = append(names, responsesToolName(namespace, tool.Name))
		}
	}
	return names
}

func responsesToolName(namespace, name string) string {
	if namespace == "" || namespace == "functions" || namespace == responsesNamespace {
		return name
	}
	return namespace + "__" + name
}

func (responses) stream(w io.Writer, request Request, reply Reply, newID func(string) string) {
	id := newID("resp")
	sendEvent(w, "response.created", object{"response": object{"id": id}})
	sendItem := func(item object) { sendEvent(w, "response.output_item.done", object{"item": item}) }
	if reply.Thinking != "" {
		sendItem(object{"type": "reasoning", "id": newID("rs"), "summary": []object{{"type": "summary_text", "text": reply.Thinking}}})
	}
	if reply.Text != "" {
		sendItem(object{"type": "message", "id": newID("msg"), "role": "assistant", "content": []object{{"type": "output_text", "text": reply.Text}}})
	}
	for _, call := range reply.Calls {
		item := responsesCall(request, call)
		item["call_id"] = newID("call")
		sendItem(item)
	}
	input := reply.Usage.Input + reply.Usage.Cached
	sendEvent(w, "response.completed", object{"response": object{"id": id, "usage": object{
		"input_tokens": input, "input_tokens_details": object{"cached_tokens": reply.Usage.Cached},
		"output_tokens": reply.Usage.Output, "total_tokens": input + reply.Usage.Output,
	}}})
}

// Most of Codex's models reach its tools through JavaScript ("code mode").
// This script waits for a command however long it runs.
const codeModeShell = `// @exec: {"yield_time_ms": 600000}
let step = await tools.exec_command(%s), output = step.output;
while (step.session_id) {
  step = await tools.write_stdin({session_id: step.session_id, chars: ""});
  output += step.output;
}
text("Process exited with code " + step.exit_code + "\n" + output);`

func responsesCall(request Request, call Call) object {
	codeMode := request.HasTool("exec")
	switch call.kind {
	case shellCall:
		// A login shell would swap the test's PATH for the machine's.
		args := object{"cmd": call.command, "login": false, "yield_time_ms": 30_000}
		if codeMode {
			return customCall("exec", fmt.Sprintf(codeModeShell, encode(args)))
		}
		return functionCall("", "exec_command", args)
	case writeCall:
		lines := strings.ReplaceAll(strings.TrimSuffix(call.content, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + call.path + "\n+" + lines + "\n*** End Patch"
		switch {
		case codeMode:
			return customCall("exec", fmt.Sprintf("text(await tools.apply_patch(%s))", encode(patch)))
		case request.HasTool("apply_patch"):
			return customCall("apply_patch", patch)
		}
		return functionCall("", "exec_command", object{"cmd": "apply_patch <<'PATCH'\n" + patch + "\nPATCH"})
	case autodevCall:
		return functionCall(responsesNamespace, call.name, call.args)
	case nativeCall:
		if code, ok := call.args.(string); ok {
			return customCall(call.name, code)
		}
	}
	if at := strings.LastIndex(call.name, "__"); at >= 0 {
		return functionCall(call.name[:at], call.name[at+2:], call.args)
	}
	return functionCall("", call.name, call.args)
}

func functionCall(namespace, name string, args any) object {
	item := object{"type": "function_call", "name": name, "arguments": string(encode(args))}
	if namespace != "" {
		item["namespace"] = namespace
	}
	return item
}

func customCall(name, input string) object {
	return object{"type": "custom_tool_call", "name": name, "input": input}
}

func (responses) failureBody(failure Failure) any {
	details := object{"type": failure.Type, "code": failure.Type, "message": failure.Message}
	if !failure.ResetsAt.IsZero() {
		details["resets_at"] = failure.ResetsAt.Unix()
	}
	return object{"error": details}
}
