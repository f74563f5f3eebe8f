package acp

import (
	"cmp"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/price"
)

// meter works out a turn's usage. ACP gives tokens when a prompt ends, which one
// that posts seldom does, and cost as the session's total.
type meter struct {
	priced func(price.Tokens) protocol.Usage
	// chats, if set, is asked in place of all the rest.
	chats *geminiChats
	// byRequest is set once the program reports its requests itself, and requests is then all that counts.
	byRequest bool
	requests  protocol.Usage
	// before is the session's total when the turn began.
	before protocol.Usage
	// settled covers the prompts that have ended.
	settled   protocol.Usage
	totalCost float64
}

func (m *meter) record(update *sdk.SessionUsageUpdate) {
	if m.chats != nil {
		m.chats.await(update.Used)
	}
	if cost := update.Cost; cost != nil && cost.Currency == "USD" && !m.byRequest {
		if cost.Amount < m.before.CostUSD {
			m.before.CostUSD = 0 // The agent counts from its own start.
		}
		m.totalCost = cost.Amount
	}
}

func (m *meter) settle(usage *sdk.Usage) {
	if usage == nil || usage.TotalTokens <= 0 {
		return
	}
	// Agents differ on whether input includes cached tokens, but not on the total.
	cached, output := max(0, *cmp.Or(usage.CachedReadTokens, new(int64))), max(0, usage.OutputTokens)
	m.settled = m.settled.Plus(protocol.Usage{InputTokens: max(0, usage.TotalTokens-cached-output), CachedTokens: cached, OutputTokens: output})
}

func (m *meter) turn() protocol.Usage {
	if m.chats != nil {
		return m.chats.spent()
	}
	if m.byRequest {
		return m.requests
	}
	spent := m.settled
	if m.totalCost == 0 { // That is also what an agent says of a model that it has no price for.
		return m.priced(price.Tokens{Input: spent.InputTokens, Cached: spent.CachedTokens, Output: spent.OutputTokens, Summed: true})
	}
	spent.CostUSD = max(0, m.totalCost-m.before.CostUSD)
	return spent
}

// reportUsage passes on what the turn has spent, if that is news.
func (c *conversation) reportUsage() {
	usage := c.meter.turn()
	if usage == c.Result.Usage {
		return
	}
	c.ReportUsage(usage)
	if c.resumable {
		c.ReportSession(agent.Session{ID: c.session.ID, Spent: c.meter.before.Plus(usage)})
	}
}

// fill reports how much of the context is used. A cancelled request says none, which is not news.
func (c *conversation) fill(used int64) {
	c.contextUsed = cmp.Or(used, c.contextUsed)
	c.ReportContext(c.contextUsed, c.contextSize)
}
