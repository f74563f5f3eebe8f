package codex

import "autodev/shared/protocol"

// tokens is Codex's count, in which InputTokens includes CachedInputTokens.
type tokens struct {
	InputTokens, CachedInputTokens, OutputTokens int64
}

func (t tokens) minus(earlier tokens) tokens {
	return tokens{
		InputTokens:       max(0, t.InputTokens-earlier.InputTokens),
		CachedInputTokens: max(0, t.CachedInputTokens-earlier.CachedInputTokens),
		OutputTokens:      max(0, t.OutputTokens-earlier.OutputTokens),
	}
}

// meter finds one turn's tokens from the lifetime totals of its threads.
// Going by totals means that a report that Codex repeats counts once.
type meter struct {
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
	m.spent = m.spent.Plus(protocol.Usage{
		InputTokens:  max(0, added.InputTokens-added.CachedInputTokens),
		CachedTokens: added.CachedInputTokens,
		OutputTokens: added.OutputTokens,
	})
	return true
}
