package acp

import (
	"cmp"
	"context"
	"sync"
	"time"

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
	// before is the session's total when the turn began.
	before protocol.Usage
	// settled covers the prompts that have ended, and running the present one.
	settled, running protocol.Usage
	totalCost        float64
}

func (m *meter) record(update *sdk.SessionUsageUpdate) {
	if m.chats != nil {
		m.chats.await(update.Used)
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
	if m.chats != nil {
		return m.chats.spent()
	}
	spent := m.settled.Plus(m.running)
	if m.totalCost == 0 { // That is also what opencode says of a model that it has no price for.
		return m.priced(price.Tokens{Input: spent.InputTokens, Cached: spent.CachedTokens, Output: spent.OutputTokens, Summed: true})
	}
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

// tallyRest keeps a busy turn's tallies, which take a second each, from filling a core.
const tallyRest = 2 * time.Second

// reportUsage passes on what the turn has spent, if that is news. The caller holds mu.
func (c *conversation) reportUsage() {
	usage := c.meter.turn()
	if usage == c.reported {
		return
	}
	c.reported = usage
	c.turn.Emit(protocol.Event{Type: protocol.EventUsage, Usage: usage})
	if c.resumable {
		c.turn.ReportSession(agent.Session{ID: c.session.ID, Spent: c.meter.before.Plus(usage)})
	}
}

// keepCount takes a tally whenever one is due, until done is called. Each starts a process, so only a turn with a limit has any.
func (c *conversation) keepCount(ctx context.Context) (done func()) {
	ctx, cancel := context.WithCancel(ctx)
	var counting sync.WaitGroup
	counting.Go(func() {
		for c.provider.tally != nil && c.turn.MaxCostUSD > 0 {
			select {
			case <-ctx.Done():
				return
			case <-c.countDue:
				_ = c.count(ctx) // The turn's last tally says what is wrong.
			}
			select {
			case <-ctx.Done():
			case <-time.After(tallyRest):
			}
		}
	})
	return func() {
		cancel()
		counting.Wait()
	}
}

// callMoved notes that a call has begun or ended, which is when a request's tokens come to be stored. The caller holds mu.
func (c *conversation) callMoved() {
	c.reportUsage()
	select {
	case c.countDue <- struct{}{}:
	default: // one is due already
	}
}

// count replaces what ACP said with the program's own tally.
func (c *conversation) count(ctx context.Context) error {
	if c.provider.tally == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, tallyTimeout)
	defer cancel()
	total, err := c.provider.tally(ctx, c.turn, string(c.sessionID()))
	if err != nil {
		return err
	}
	c.change(func() {
		c.meter.settled, c.meter.running = agent.UsageSince(c.meter.before, total.spent), protocol.Usage{}
		c.meter.totalCost = total.spent.CostUSD
		c.fill(total.context)
		c.reportUsage()
	})
	return nil
}

// fill reports how much of the context is used. A cancelled request says none, which is not news.
func (c *conversation) fill(used int64) {
	c.contextPercent = cmp.Or(c.turn.ReportContext(used, c.contextSize), c.contextPercent)
}
