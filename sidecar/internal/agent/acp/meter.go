package acp

import (
	"cmp"
	"context"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// meter works out a turn's usage. ACP gives tokens when a prompt ends, which one
// that posts seldom does, and cost as the session's total.
type meter struct {
	// before is the session's total when the turn began.
	before protocol.Usage
	// settled covers the prompts that have ended, and running the present one.
	settled, running protocol.Usage
	totalCost        float64
}

func (m *meter) record(update *sdk.SessionUsageUpdate, perRequest bool) {
	if perRequest {
		m.running.InputTokens += max(0, update.Used) // Its few output tokens are not told apart.
	}
	if cost := update.Cost; cost != nil && cost.Currency == "USD" {
		if cost.Amount < m.before.CostUSD {
			m.before.CostUSD = 0 // The agent counts from its own start.
		}
		m.totalCost = cost.Amount
	}
}

func (m *meter) settle(usage *sdk.Usage) {
	if usage != nil && usage.TotalTokens > 0 {
		count := func(tokens *int64) int64 {
			if tokens == nil {
				return 0
			}
			return max(0, *tokens)
		}
		// Agents differ on whether input includes cached tokens, but not on the total.
		cached, output := count(usage.CachedReadTokens), count(&usage.OutputTokens)
		m.running = protocol.Usage{InputTokens: max(0, usage.TotalTokens-cached-output), CachedTokens: cached, OutputTokens: output}
	}
	m.settled, m.running = m.settled.Plus(m.running), protocol.Usage{}
}

func (m *meter) turn() protocol.Usage {
	spent := m.settled.Plus(m.running)
	spent.CostUSD = max(0, m.totalCost-m.before.CostUSD)
	return spent
}

// session is what the next turn must not count again.
func (m *meter) session() protocol.Usage { return m.before.Plus(m.turn()) }

// tally is a program's own count of a session.
type tally struct {
	spent protocol.Usage
	// context is the tokens of its latest request.
	context int64
}

// tallyTimeout leaves room for the program to start again on a busy machine.
const tallyTimeout = 2 * time.Minute

// count replaces what ACP said with the program's own tally, once the agent is gone.
func (c *conversation) count(ctx context.Context) {
	if c.provider.tally == nil || !c.worked || ctx.Err() != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, tallyTimeout)
	defer cancel()
	total, err := c.provider.tally(ctx, c.turn, c.session.ID)
	if err != nil {
		c.warn("This turn's tokens may be undercounted: " + err.Error())
		return
	}
	c.meter.settled, c.meter.running = agent.UsageSince(c.meter.before, total.spent), protocol.Usage{}
	c.meter.totalCost = total.spent.CostUSD
	c.fill(total.context)
}

// fill reports how much of the context is used. A cancelled request says none, which is not news.
func (c *conversation) fill(used int64) {
	c.contextPercent = cmp.Or(c.turn.ReportContext(used, c.contextSize), c.contextPercent)
}
