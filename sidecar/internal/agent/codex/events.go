package codex

import (
	"encoding/json"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

// notification holds the fields of every notification that a turn acts on.
type notification struct {
	ThreadID, TurnID string
	Turn             struct {
		ID    string
		Error *turnError
	}
	Item       item
	TokenUsage struct {
		Total, Last        tokens
		ModelContextWindow int64
	}
	RateLimits       rateLimits
	Error            turnError
	WillRetry        bool
	Message, Summary string
}

func (c *conversation) notified(m message) {
	defer func() { c.turn.Pulse(len(c.calls) > 0) }()
	var handle func(notification)
	switch m.Method {
	case "turn/started":
		handle = c.turnStarted
	case "turn/completed":
		handle = c.turnCompleted
	case "item/started":
		handle = c.itemStarted
	case "item/completed":
		handle = c.itemCompleted
	case "thread/tokenUsage/updated":
		handle = c.usageUpdated
	case "account/rateLimits/updated":
		handle = c.limitsUpdated
	case "error":
		handle = c.requestFailed
	case "warning", "configWarning":
		handle = c.warned
	default:
		return
	}
	var n notification
	if !m.damaged {
		if err := json.Unmarshal(m.Params, &n); err != nil {
			c.server.warn("skipped a malformed %s from Codex: %v", m.Method, err)
			m.damaged = true
		}
	}
	// A turn ends even if the details of its end cannot be read.
	if !m.damaged || m.Method == "turn/completed" {
		handle(n)
	}
}

// fromSubagent tells the threads that Codex starts for itself from the participant's own.
func (c *conversation) fromSubagent(n notification) bool {
	return n.ThreadID != "" && n.ThreadID != c.session.ID
}

func (c *conversation) turnStarted(n notification) {
	if !c.fromSubagent(n) {
		c.turnID = n.Turn.ID
	}
}

func (c *conversation) turnCompleted(n notification) {
	if c.fromSubagent(n) {
		return
	}
	c.over = true
	if n.Turn.Error != nil {
		c.failure = c.failureOf(*n.Turn.Error)
	}
}

func (c *conversation) itemStarted(n notification) {
	c.retryingSince = time.Time{}
	if event, ok := n.Item.toolEvent(c.turn.Dir); ok {
		c.calls[n.Item.ID] = true
		c.turn.Emit(event)
	}
}

func (c *conversation) itemCompleted(n notification) {
	delete(c.calls, n.Item.ID)
	if n.Item.Type == "userMessage" && !c.fromSubagent(n) {
		agent.Acknowledge(c.steering.taken(n.Item)...)
	}
	if event, ok := n.Item.outcomeEvent(); ok {
		c.turn.Emit(event)
	}
	if c.postResult == nil && n.Item.mayBePost() && c.turn.HasPosted() {
		c.postResult = new(n.Item.resultText())
	}
}

func (c *conversation) usageUpdated(n notification) {
	if usage := n.TokenUsage; !c.fromSubagent(n) {
		c.contextPercent = c.turn.ReportContext(usage.Last.InputTokens+usage.Last.OutputTokens, usage.ModelContextWindow)
	}
	// Resuming a thread replays the usage of its last turn.
	replayed := !c.fromSubagent(n) && n.TurnID != c.turnID
	if c.meter.record(n.ThreadID, n.TokenUsage.Total, n.TokenUsage.Last, replayed) {
		c.turn.Emit(protocol.Event{Type: protocol.EventUsage, Usage: c.meter.spent})
	}
}

// requestFailed bounds Codex's retries, which never stop for a server that is down.
// A final error is left to turn/completed, which repeats it.
func (c *conversation) requestFailed(n notification) {
	if !n.WillRetry {
		return
	}
	switch {
	case c.retryingSince.IsZero():
		c.retryingSince = time.Now()
		c.server.warn("Codex is retrying: %s", n.Error.text())
	case time.Since(c.retryingSince) >= c.retryLimit:
		c.over, c.failure = true, &agent.Failure{Kind: agent.Outage, Message: n.Error.text()}
	}
}

// warned passes Codex's warnings on once a session, as it repeats them at every start.
func (c *conversation) warned(n notification) {
	text := n.Message + n.Summary
	if c.turn.Session.ID == "" && !strings.Contains(text, "will use the bundled bubblewrap") {
		c.server.warn("Codex: %s", text)
	}
}
