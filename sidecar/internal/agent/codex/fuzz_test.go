package codex

import (
	"bytes"
	"testing"
	"time"

	"autodev/sidecar/internal/agent"
)

func FuzzATurnEndsWhateverCodexSaidBefore(f *testing.F) {
	f.Add([]byte(`{"method":"item/started","params":{"item":{"type":"commandExecution","command":"sh -c 'ls $((1+2)) ${a:-b}'"}}}`))
	f.Add([]byte(`{"method":"item/completed","params":{"item":{"type":"reasoning","summary":["a"]}}}
{"method":"thread/tokenUsage/updated","params":{"tokenUsage":{"total":{"inputTokens":2},"last":{}}}}
{"method":"turn/completed","params":{"turn":{"error":{"codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":429}}}}}}
{"id":1,"method":"error","params":{"willRetry":tr`))
	f.Fuzz(func(t *testing.T, messages []byte) {
		c := newConversation(agent.Errand("", nil, nil).Attempt(), time.Hour)
		for line := range bytes.Lines(messages) {
			c.notified(agent.ReadMessage(line, false))
		}
		if c.notified(agent.ReadMessage([]byte(`{"method":"turn/completed","params":{"tu`), false)); !c.over {
			t.Error("the turn did not end")
		}
	})
}
