package claude

import (
	"encoding/json"

	"autodev/sidecar/internal/agent"
)

type object = agent.Object

// The types below hold the fields of Claude Code's events that AutoDev reads.

type systemEvent struct {
	Subtype string
	// For init.
	SessionID    string `json:"session_id"`
	APIKeySource string
	MCPServers   []struct{ Name, Status string } `json:"mcp_servers"`
	// For api_retry.
	Attempt     int
	ErrorStatus int `json:"error_status"`
	// For the task_ subtypes. An ambient task is Claude Code's own, and wakes nobody.
	TaskID  string `json:"task_id"`
	Ambient bool
	Patch   struct{ Status string }
	// For model_refusal_fallback.
	FallbackModel string `json:"fallback_model"`
}

type assistantEvent struct {
	// Parent is set for a subagent.
	Parent string `json:"parent_tool_use_id"`
	// Error is set on a message that Claude Code wrote in the model's place.
	Error   string
	Message struct {
		messageHead
		Content []struct {
			Type, ID, Text, Thinking, Name string
			Input                          toolInput
		}
	}
}

type streamEvent struct {
	// Parent is set for a subagent.
	Parent string `json:"parent_tool_use_id"`
	Event  struct {
		Type    string
		Usage   tokenCount
		Message messageHead
	}
}

// messageHead is what is known of a model's reply when it begins.
type messageHead struct {
	ID    string
	Model string
	Usage tokenCount
}

type tokenCount struct {
	Input      int64 `json:"input_tokens"`
	CacheWrite int64 `json:"cache_creation_input_tokens"`
	CacheRead  int64 `json:"cache_read_input_tokens"`
	Output     int64 `json:"output_tokens"`
}

type resultEvent struct {
	Subtype        string
	IsError        bool `json:"is_error"`
	Result         string
	Errors         []string
	TerminalReason string `json:"terminal_reason"`
	APIError       string `json:"api_error"`
	APIErrorStatus int    `json:"api_error_status"`
	// CostUSD and ModelUsage cover the whole session, subagents and earlier turns too.
	CostUSD    float64 `json:"total_cost_usd"`
	ModelUsage map[string]struct {
		Input      int64 `json:"inputTokens"`
		CacheWrite int64 `json:"cacheCreationInputTokens"`
		CacheRead  int64 `json:"cacheReadInputTokens"`
		Output     int64 `json:"outputTokens"`
	}
}

type controlRequest struct {
	ID      string `json:"request_id"`
	Request struct {
		Subtype  string
		Callback string `json:"callback_id"`
		// Input is a toolCall for hook_callback, and the tool's own for can_use_tool.
		Input json.RawMessage
		// For can_use_tool. Reason is "rule" where one of the user's rules says to ask.
		Tool   string `json:"tool_name"`
		Reason string `json:"decision_reason_type"`
	}
}

// controlResponse is the answer to mcp_status, get_context_usage, get_session_cost or get_usage. Other answers leave it empty.
type controlResponse struct {
	Type     string
	Response struct {
		ID       string `json:"request_id"`
		Error    string
		Response struct {
			Text        string
			ContextSize int64                      `json:"rawMaxTokens"`
			Available   bool                       `json:"rate_limits_available"`
			RateLimits  map[string]json.RawMessage `json:"rate_limits"`
			MCPServers  []struct {
				Name  string
				Tools []struct {
					Name        string
					Annotations struct{ ReadOnly bool }
				}
			}
		}
	}
}

type toolCall struct {
	Tool  string    `json:"tool_name"`
	Input toolInput `json:"tool_input"`
	Dir   string    `json:"cwd"`
	// Subagent is empty for the agent's own call.
	Subagent string `json:"agent_id"`
}

// toolInput is the model's, so any key may hold any type.
type toolInput map[string]any

func (in toolInput) text(key string) string {
	text, _ := in[key].(string)
	return text
}

// subject is the command, path or query that a call is about.
func (in toolInput) subject() string {
	for _, key := range []string{"command", "file_path", "notebook_path", "pattern", "query", "url", "skill", "path", "description"} {
		if text := in.text(key); text != "" {
			return text
		}
	}
	return ""
}
