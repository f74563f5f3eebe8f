package codex

import (
	"encoding/json"
	"strings"
	"time"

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

// handlers act on notifications, by their method.
var handlers = map[string]func(*conversation, notification){
	"turn/started":               (*conversation).turnStarted,
	"turn/completed":             (*conversation).turnCompleted,
	"item/started":               (*conversation).itemStarted,
	"item/completed":             (*conversation).itemCompleted,
	"thread/tokenUsage/updated":  (*conversation).usageUpdated,
	"account/rateLimits/updated": (*conversation).limitsUpdated,
	"error":                      (*conversation).requestFailed,
	"warning":                    (*conversation).warned,
	"configWarning":              (*conversation).warned,
}

func (c *conversation) notified(m agent.Message) {
	if handle := handlers[m.Method]; handle != nil {
		var n notification
		err := json.Unmarshal(m.Params, &n)
		if err != nil && m.Damaged == nil {
			c.Warnf("skipped a malformed %s from Codex: %v", m.Method, err)
		}
		// A turn ends even if the details of its end cannot be read.
		if err == nil || m.Method == "turn/completed" {
			handle(c, n)
		}
	}
	c.Pulse(len(c.calls) > 0)
}

// fromSubagent tells the threads that Codex starts for itself from the participant's own.
func (c *conversation) fromSubagent(n notification) bool {
	return n.ThreadID != "" && n.ThreadID != c.threadID()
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
	if event, ok := n.Item.toolEvent(c.Turn); ok {
		c.calls[n.Item.ID] = true
		c.Emit(event)
	}
}

func (c *conversation) itemCompleted(n notification) {
	delete(c.calls, n.Item.ID)
	if n.Item.Type == "userMessage" && !c.fromSubagent(n) {
		agent.Acknowledge(c.steering.taken(n.Item)...)
	}
	if event, ok := n.Item.outcomeEvent(); ok {
		c.Emit(event)
	}
	if c.postResult == nil && n.Item.mayBePost() && c.HasPosted() {
		c.postResult = new(n.Item.resultText())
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
		c.Warnf("Codex is retrying: %s", n.Error.text())
	case time.Since(c.retryingSince) >= c.retryLimit:
		c.over, c.failure = true, agent.Failf(agent.Outage, "%s", n.Error.text())
	}
}

// warned passes Codex's warnings on once a session, as it repeats them at every start.
func (c *conversation) warned(n notification) {
	text := n.Message + n.Summary
	if c.Session.ID == "" && !strings.Contains(text, "will use the bundled bubblewrap") {
		c.Warnf("Codex: %s", text)
	}
}
