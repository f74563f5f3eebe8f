package claude

import (
	"bytes"
	"encoding/json"
	"testing"

	"autodev/sidecar/internal/agent"
)

func FuzzAnyEventsGetAnswersThatCanBeSent(f *testing.F) {
	f.Add([]byte(`{"type":"system","subtype":"init","session_id":"s"}
{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"ls"}}]}}
{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":1}}}
{"type":"result","is_error":true,"total_cost_usd":1}`))
	f.Add([]byte(`{"type":"control_request","request_id":"1","request":{"subtype":"hook_callback","input":{"tool_name":"Bash","tool_input":{"command":"git log | head"}}}}
{"type":"control_request","request_id":"2","request":{"subtype":"can_use_tool","tool_name":"Edit","input":{"file_path":"a"}}}`))
	f.Fuzz(func(t *testing.T, events []byte) {
		if bytes.Contains(events, []byte("failed")) {
			return // a failed tool server ends the process, and there is none here
		}
		c := newConversation(agent.Errand("", nil, nil).Attempt(), nil, func() {})
		defer c.tasks.stopIdling()
		for line := range bytes.Lines(events) {
			c.receive(bytes.TrimSpace(line), false)
			for len(c.outbox) > 0 {
				if _, err := json.Marshal(<-c.outbox); err != nil {
					t.Errorf("the answer to %s: %v", line, err)
				}
			}
		}
	})
}

func FuzzAWriteAfterAnyCommandIsNotReadOnly(f *testing.F) {
	f.Add("git log -1 | sed -n 1p && cat <<E\n$(ls)\nE")
	f.Fuzz(func(t *testing.T, line string) {
		agent.OnlyReads(line) // any line gets an answer
		if agent.OnlyReads("touch a\n" + line) {
			t.Error("a write passed for a read")
		}
	})
}
