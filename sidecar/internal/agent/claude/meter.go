package claude

import (
	"cmp"
	"strconv"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
	"autodev/sidecar/internal/agent/price"
	"autodev/sidecar/internal/text"
)

const costRequest = "get_session_cost"

var costFigure = text.Pattern(`^\w+ cost: +\$(\d{1,9}\.\d+)`)

// meter works out a turn's usage from two sources. Streamed counts are live, but
// lack a subagent's output. A result's are whole, but cover the whole session.
type meter struct {
	priced func(price.Tokens) protocol.Usage
	// before is the session's total when the turn began.
	before protocol.Usage
	// messages holds each streamed one by its id, and streamed their sum.
	messages map[string]price.Tokens
	streamed protocol.Usage
	// asked is the session's cost when Claude Code was first asked, and when last. Its prices are newer than the table's.
	asked *struct{ first, last float64 }
	// total is the session's, as of the latest result.
	total protocol.Usage
}

// count takes news of a message, whose counts only grow, and returns its usage so far.
func (m *meter) count(news messageHead) protocol.Usage {
	was, now := m.messages[news.ID], news.Usage
	is := price.Tokens{
		Model: cmp.Or(news.Model, was.Model), Input: max(was.Input, now.Input), CacheWrite: max(was.CacheWrite, now.CacheWrite),
		Cached: max(was.Cached, now.CacheRead), Output: max(was.Output, now.Output),
	}
	usage := m.priced(is)
	m.messages[news.ID], m.streamed = is, m.streamed.Plus(agent.UsageSince(m.priced(was), usage))
	return usage
}

// askCost needs no network, unlike get_usage.
func (c *conversation) askCost() { c.request(costRequest, object{}) }

// hearCost reads the answer, and reports whether the turn's cost has changed. With no figure in it, tokens are priced from the table.
func (m *meter) hearCost(text string) bool {
	figure := costFigure().FindStringSubmatch(text)
	if figure == nil {
		return false
	}
	usd, _ := strconv.ParseFloat(figure[1], 64) // The pattern admits only numbers.
	if m.asked == nil {
		m.asked, m.priced = &struct{ first, last float64 }{usd, usd}, agent.Turn{}.Priced
		if len(m.messages) == 0 {
			return false
		}
		m.asked.first = m.before.CostUSD // The answer is late, and covers a request.
	}
	m.asked.last = usd
	return true
}

func (m *meter) settle(result resultEvent) {
	m.total = protocol.Usage{CostUSD: result.CostUSD}
	for _, model := range result.ModelUsage {
		m.total = m.total.Plus(protocol.Usage{InputTokens: model.Input + model.CacheWrite, CachedTokens: model.CacheRead, OutputTokens: model.Output})
	}
}

// turn is Claude Code's own figure, if that covers all that was streamed. It does not if
// the turn was cut short, or if an earlier one was before Claude Code could store its count.
func (m *meter) turn() protocol.Usage {
	own := agent.UsageSince(m.before, m.total)
	if own.Tokens() >= m.streamed.Tokens() {
		return own
	}
	streamed := m.streamed
	if m.asked != nil {
		streamed.CostUSD = m.asked.last - m.asked.first
	}
	return streamed.Plus(agent.UsageSince(streamed, own)) // the larger of each
}

// session is what the next turn must not count again.
func (m *meter) session() protocol.Usage {
	if m.total.Tokens() > 0 {
		return m.total
	}
	return m.before.Plus(m.turn())
}
