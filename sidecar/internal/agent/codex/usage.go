package codex

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/price"
)

// tokens is Codex's count, in which InputTokens includes those that were read from the cache or written to it.
type tokens struct {
	InputTokens, CachedInputTokens, CacheWriteInputTokens, OutputTokens int64
}

func (t tokens) minus(earlier tokens) tokens {
	return tokens{
		InputTokens:           max(0, t.InputTokens-earlier.InputTokens),
		CachedInputTokens:     max(0, t.CachedInputTokens-earlier.CachedInputTokens),
		CacheWriteInputTokens: max(0, t.CacheWriteInputTokens-earlier.CacheWriteInputTokens),
		OutputTokens:          max(0, t.OutputTokens-earlier.OutputTokens),
	}
}

// meter finds one turn's tokens from the lifetime totals of its threads.
// Going by totals means that a report that Codex repeats counts once.
type meter struct {
	priced func(price.Tokens) protocol.Usage
	// model is the one that Codex has chosen for the participant's thread.
	model  string
	totals map[string]tokens
	spent  protocol.Usage
}

// record takes a thread's total and its last request's share, and reports whether spent grew.
func (m *meter) record(threadID string, total, last tokens, replayed bool) bool {
	added := last
	if before, seen := m.totals[threadID]; seen {
		added = total.minus(before)
	}
	m.totals[threadID] = total
	if replayed || added == (tokens{}) {
		return false
	}
	m.spent = m.spent.Plus(m.priced(price.Tokens{
		Model: m.model, Input: max(0, added.InputTokens-added.CachedInputTokens-added.CacheWriteInputTokens),
		CacheWrite: added.CacheWriteInputTokens, Cached: added.CachedInputTokens, Output: added.OutputTokens,
	}))
	return true
}
