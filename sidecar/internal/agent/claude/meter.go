package claude

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// meter works out a turn's usage from two sources. Streamed counts are live, but
// leave out subagents and cost. A result's are whole, but cover the whole session.
type meter struct {
	// before is the session's total when the turn began.
	before protocol.Usage
	// earlier and current are streamed: the finished messages, and the latest one.
	earlier, current protocol.Usage
	// total is the session's, as of the latest result.
	total protocol.Usage
}

func (m *meter) startMessage(count tokenCount) {
	m.earlier, m.current = m.earlier.Plus(m.current), count.usage()
}

func (m *meter) updateMessage(count tokenCount) { m.current = larger(m.current, count.usage()) }

func (m *meter) settle(result resultEvent) {
	m.total = protocol.Usage{CostUSD: result.CostUSD}
	for _, model := range result.ModelUsage {
		m.total = m.total.Plus(tokenCount(model).usage())
	}
	if m.total.Tokens() > 0 && m.total.CostUSD < m.before.CostUSD {
		m.before = protocol.Usage{} // Claude Code has lost its count, and begun again.
	}
}

func (m *meter) turn() protocol.Usage {
	return larger(m.earlier.Plus(m.current), agent.UsageSince(m.before, m.total))
}

// session is what the next turn must not count again.
func (m *meter) session() protocol.Usage {
	if m.total.Tokens() > 0 {
		return m.total
	}
	return m.before.Plus(m.turn())
}

func (c tokenCount) usage() protocol.Usage {
	return protocol.Usage{InputTokens: c.Input + c.CacheWrite, CachedTokens: c.CacheRead, OutputTokens: c.Output}
}

func larger(a, b protocol.Usage) protocol.Usage {
	return protocol.Usage{
		InputTokens:  max(a.InputTokens, b.InputTokens),
		CachedTokens: max(a.CachedTokens, b.CachedTokens),
		OutputTokens: max(a.OutputTokens, b.OutputTokens),
		CostUSD:      max(a.CostUSD, b.CostUSD),
	}
}
