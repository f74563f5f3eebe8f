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
			c := newConversation(provider, agent.Turn{Posted: posted, Emit: func(protocol.Event) {}})
			c.live = true
			for line := range bytes.Lines(messages) {
				hear(line, c)
				if stand := replaceOversized(line); !json.Valid(stand) {
					t.Errorf("%q stands in for %q", stand, line)
				}
			}
			for _, call := range c.calls {
				if decide(c.turn, *call) == nil {
					t.Errorf("%+v was allowed", call)
				}
			}
			if got := c.conclude(nil).Result; got.Usage.Tokens() < 0 || got.Usage.CostUSD < 0 || got.ContextPercent < 0 || got.ContextPercent > 100 {
				t.Errorf("got %+v", got)
			}
		}
	})
}
