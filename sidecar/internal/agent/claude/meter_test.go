package claude_test

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/claude"
	"autodev/sidecar/internal/agent/price"
)

func TestATurnCostsWhatClaudeCodeSaysOrElseWhatItStreamed(t *testing.T) {
	const streams = `echo '{"type":"stream_event","event":{"type":"message_start","message":{"id":"a","model":"m","usage":{"input_tokens":10}}}}'
		echo '{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":5}}}'
		for block in 1 2; do echo '{"type":"assistant","parent_tool_use_id":"t","message":{"id":"b","model":"m","usage":{"input_tokens":3}}}'; done
		`
	for name, test := range map[string]struct {
		ending string
		usd    float64
	}{
		"finished":               {`echo '{"type":"result","total_cost_usd":52,"modelUsage":{"m":{"inputTokens":113,"outputTokens":5}}}'`, 2},
		"killed":                 {`kill -9 $$`, 18},
		"short of a killed turn": {`echo '{"type":"result","total_cost_usd":42,"modelUsage":{"m":{"inputTokens":93,"outputTokens":5}}}'`, 18},
	} {
		turn := scriptedTurn(t, streams+test.ending)
		turn.Session = agent.Session{ID: "earlier", Spent: protocol.Usage{InputTokens: 100, CostUSD: 50}}
		turn.Price = func(used price.Tokens) float64 { return float64(len(used.Model)) * float64(used.Input+used.Output) }
		result, _ := claude.Provider{}.Run(t.Context(), turn.Turn)
		if want := (protocol.Usage{InputTokens: 13, OutputTokens: 5, CostUSD: test.usd}); result.Usage != want {
			t.Errorf("%s: got %+v, want %+v", name, result.Usage, want)
		}
	}
}
