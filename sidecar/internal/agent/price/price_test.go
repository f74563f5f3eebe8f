package price

import (
	"math"
	"strings"
	"testing"

	"autodev/shared/protocol"
)

func TestTokensArePricedByTheirModel(t *testing.T) {
	generated := table
	t.Cleanup(func() { table = generated })
	table = []listing{
		{"claude-small-4-5", rates{1, 2, 0.1, 5}, 0, rates{}},
		{"claude-large-5", rates{10, 20, 1, 50}, 0, rates{}},
		{"gpt-5.1 gpt-5.1-codex", rates{2, 0, 0.2, 10}, 5000, rates{4, 0, 0.4, 15}},
		{"gpt-5-pro", rates{30, 0, 0, 180}, 0, rates{}},
	}
	each := func(model string, n int64) Tokens {
		return Tokens{Model: model, Input: n, CacheWrite: n, Cached: n, Output: n}
	}
	own := []protocol.Price{{Model: "ollama/Qwen3"}, {Model: "gpt-7", Input: 1, Output: 3}}
	for _, test := range []struct {
		used  Tokens
		usd   float64
		guess Guess
	}{
		{each("claude-small-4-5", 1000), 0.0081, Guess{}},
		{each("us.anthropic.claude-small-4-5-20251001-v1:0", 1000), 0.0081, Guess{}},
		{each("openrouter/anthropic/claude-small-4.5[1m]", 1000), 0.0081, Guess{}},
		{each("gpt-5.1-codex", 1000), 0.0142, Guess{}},
		{each("gpt-5.1-2025-11-13", 2000), 0.0468, Guess{}},
		{Tokens{Model: "gpt-5.1", Input: 10_000, Summed: true}, 0.02, Guess{}},
		{each("gpt-5-pro", 1000), 0.27, Guess{}},
		{each("gpt-5.2", 1000), 0.0142, Guess{"gpt-5.1", true}},
		{each("claude-small-4-6", 1000), 0.081, Guess{"claude-large-5", true}},
		{each("", 1000), 0.081, Guess{"claude-large-5", false}},
		{each("qwen3", 1000), 0, Guess{}},
		{each("gpt-7", 1000), 0.006, Guess{}},
	} {
		if usd, guess := Of(test.used, own); math.Abs(usd-test.usd) > 1e-12 || guess != test.guess {
			t.Errorf("%+v costs %g, %+v; want %g, %+v", test.used, usd, guess, test.usd, test.guess)
		}
	}
}

func TestEachListedModelHasOnePrice(t *testing.T) {
	seen := map[string]listing{}
	for _, l := range table {
		for name := range strings.FieldsSeq(l.names) {
			if other, twice := seen[plainName(name)]; twice && other != l || l.usual.input <= 0 || l.usual.output <= 0 {
				t.Errorf("%s is listed as %v and %v", name, l, other)
			}
			seen[plainName(name)] = l
		}
	}
}
