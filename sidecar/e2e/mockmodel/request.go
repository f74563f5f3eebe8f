package mockmodel

import "slices"

// Vendor names a wire format.
type Vendor string

// The vendors.
const (
	Anthropic Vendor = "anthropic"
	OpenAI    Vendor = "openai"
	Google    Vendor = "google"
)

// Role says who a message is from.
type Role string

// The roles. System is for what a CLI itself adds to the history.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	System    Role = "system"
)

// Request is what an agent CLI sent to the model.
type Request struct {
	Vendor Vendor
	// Account is the name of a login that the sandbox made, or else the key.
	Account string
	Model   string
	Effort  string
	System  string
	// Tools names AutoDev's tools bare, such as "post", and others as the CLI does.
	Tools   []string
	History []Message
	Raw     []byte

	// aside marks a CLI's request for a session's title, which no script sees.
	aside bool
}

// Message is one step of the history.
type Message struct {
	Role    Role
	Text    string
	Calls   []ToolCall
	Results []ToolResult
}

// ToolCall is a call that the model made earlier. Name is as in Request.Tools.
type ToolCall struct {
	ID    string
	Name  string
	Input string
}

// ToolResult is what the call with the same ID gave.
type ToolResult struct {
	ID      string
	Text    string
	IsError bool
}

// HasTool reports whether the model was offered the tool.
func (r Request) HasTool(name string) bool { return slices.Contains(r.Tools, name) }

// Prompt is the latest user text.
func (r Request) Prompt() string {
	if at := r.promptIndex(); at >= 0 {
		return r.History[at].Text
	}
	return ""
}

// Results are the tool results since the prompt, oldest first.
func (r Request) Results() []ToolResult {
	var results []ToolResult
	for _, message := range r.History[r.promptIndex()+1:] {
		results = append(results, message.Results...)
	}
	return results
}

func (r Request) promptIndex() int {
	for at, message := range slices.Backward(r.History) {
		if message.Role == User && message.Text != "" {
			return at
		}
	}
	return -1
}
