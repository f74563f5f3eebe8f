package acp

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

func FuzzNoUpdatesGetARequestAllowedAfterThePost(f *testing.F) {
	f.Add([]byte(strings.Join([]string{
		say("Looking..."), update(`"sessionUpdate":"usage_update","used":50,"size":200,"cost":{"amount":1,"currency":"USD"}`),
		update(`"sessionUpdate":"tool_call","toolCallId":"c","title":"post(x)","kind":"other","status":"in_progress"`),
	}, "\n")))
	f.Add([]byte(update(`"sessionUpdate":"tool_call_update","toolCallId":"c","kind":"execute","status":"completed","rawInput":{"command":["ls","-l"]}`)))
	f.Add([]byte(update(`"sessionUpdate":"tool_call","toolCallId":"c","title":"a","kind":"edit","content":[{"type":"diff","path":"a","newText":""}]`)))
	posted := make(chan struct{})
	close(posted)
	f.Fuzz(func(t *testing.T, messages []byte) {
		for _, provider := range []Provider{Generic(), Gemini(), Opencode()} {
			c := newConversation(t.Context(), provider, agent.Turn{Posted: posted, Emit: func(protocol.Event) {}}.Attempt(), setup{})
			c.live = true
			for line := range bytes.Lines(messages) {
				if m := agent.ReadMessage(line, false); m.ID == nil {
					c.hear(m)
				}
				if id := agent.ReadMessage(line, true).ID; id != nil && !json.Valid(id) {
					t.Errorf("%q stands in for the id of %q", id, line)
				}
			}
			for _, call := range c.calls {
				if decide(c.Turn, *call) == nil {
					t.Errorf("%+v was allowed", call)
				}
			}
			c.conclude()
			if got := c.Result; got.Usage.Tokens() < 0 || got.Usage.CostUSD < 0 || got.ContextPercent < 0 || got.ContextPercent > 100 {
				t.Errorf("got %+v", got)
			}
		}
	})
}
