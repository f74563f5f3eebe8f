package codex

import (
	"bytes"
	"encoding/json"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

func FuzzATurnEndsWhateverCodexSaidBefore(f *testing.F) {
	f.Add([]byte(`{"method":"item/started","params":{"item":{"type":"commandExecution","command":"sh -c 'ls $((1+2)) ${a:-b}'"}}}`))
	f.Add([]byte(`{"method":"item/completed","params":{"item":{"type":"reasoning","summary":["a"]}}}
{"method":"thread/tokenUsage/updated","params":{"tokenUsage":{"total":{"inputTokens":2},"last":{}}}}
{"method":"turn/completed","params":{"turn":{"error":{"codexErrorInfo":{"httpConnectionFailed":{"httpStatusCode":429}}}}}}
{"id":1,"method":"error","params":{"willRetry":tr`))
	f.Fuzz(func(t *testing.T, messages []byte) {
		emit := func(protocol.Event) {}
		c := newConversation(agent.Turn{Emit: emit}, time.Hour)
		c.server = &server{warn: c.turn.Warnf}
		for line := range bytes.Lines(messages) {
			var m message
			if json.Unmarshal(line, &m) != nil {
				m = salvage(line)
			}
			c.notified(m)
		}
		if c.notified(salvage([]byte(`{"method":"turn/completed","params":{"tu`))); !c.over {
			t.Error("the turn did not end")
		}
	})
}
