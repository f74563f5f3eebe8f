package codex

import (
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

// usageUpdated goes by each thread's lifetime total, so that a report that Codex repeats counts once.
func (c *conversation) usageUpdated(n notification) {
	usage, own := n.TokenUsage, !c.fromSubagent(n)
	if own {
		c.ReportContext(usage.Last.InputTokens+usage.Last.OutputTokens, usage.ModelContextWindow)
	}
	added := usage.Last
	if before, seen := c.totals[n.ThreadID]; seen {
		added = usage.Total.minus(before)
	}
	c.totals[n.ThreadID] = usage.Total
	// Resuming a thread replays the usage of its last turn.
	if replayed := own && n.TurnID != c.turnID; replayed || added == (tokens{}) {
		return
	}
	c.ReportUsage(c.Result.Usage.Plus(c.Priced(price.Tokens{
		Model: c.model, Input: max(0, added.InputTokens-added.CachedInputTokens-added.CacheWriteInputTokens),
		CacheWrite: added.CacheWriteInputTokens, Cached: added.CachedInputTokens, Output: added.OutputTokens,
	})))
}
