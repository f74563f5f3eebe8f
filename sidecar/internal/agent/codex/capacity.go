package codex

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent"
)

const (
	hourInMin = 60
	dayInMin  = 24 * hourInMin
	// generalLimit is the id of the limit that every model counts against.
	generalLimit = "codex"
)

var _ agent.Gauge = Provider{}

// rateLimits is one of an account's limits. Any but the general one is named after its model.
type rateLimits struct {
	LimitID, LimitName string
	Primary, Secondary *rateWindow
}

type rateWindow struct {
	UsedPercent                  float64
	WindowDurationMins, ResetsAt int64
}

func (l rateLimits) windows() (windows []protocol.Window) {
	var model string
	if l.LimitID != "" && l.LimitID != generalLimit {
		model = strings.ToLower(cmp.Or(l.LimitName, l.LimitID))
	}
	for i, w := range []*rateWindow{l.Primary, l.Secondary} {
		if w == nil {
			continue
		}
		windows = append(windows, protocol.Window{
			ID:          strings.TrimSuffix(cmp.Or(spanName(w.WindowDurationMins), []string{"primary", "secondary"}[i])+"-"+model, "-"),
			UsedPercent: w.UsedPercent, ResetsAt: protocol.At(agent.Epoch(w.ResetsAt)),
			Weekly: w.WindowDurationMins >= 7*dayInMin, Model: model,
		})
	}
	return windows
}

func spanName(minutes int64) string {
	switch {
	case minutes <= 0:
		return ""
	case minutes%dayInMin == 0:
		return fmt.Sprintf("%dd", minutes/dayInMin)
	case minutes%hourInMin == 0:
		return fmt.Sprintf("%dh", minutes/hourInMin)
	}
	return fmt.Sprintf("%dm", minutes)
}

func (c *conversation) limitsUpdated(n notification) {
	if windows := n.RateLimits.windows(); len(windows) > 0 {
		c.windows = windows
		c.ReportReading(protocol.Reading{Windows: windows})
	}
}

// ReadCapacity asks for a ChatGPT login's limits, and opens no thread.
func (Provider) ReadCapacity(ctx context.Context, program, env []string) (protocol.Reading, error) {
	c := newConversation(agent.Errand(os.TempDir(), program, env).Attempt(), 0)
	if err := c.connect(ctx); err != nil {
		return protocol.Reading{}, err
	}
	defer c.link.Close()
	if err := c.readSetup(ctx, object{}); err != nil || !c.user.subscribed {
		return protocol.Reading{}, err
	}
	var reply struct {
		RateLimits          rateLimits
		RateLimitsByLimitID map[string]rateLimits
	}
	err := c.call(ctx, "account/rateLimits/read", nil, &reply)
	reading := protocol.Reading{Windows: reply.RateLimits.windows()}
	for _, id := range slices.Sorted(maps.Keys(reply.RateLimitsByLimitID)) {
		if id != cmp.Or(reply.RateLimits.LimitID, generalLimit) {
			reading.Windows = append(reading.Windows, reply.RateLimitsByLimitID[id].windows()...)
		}
	}
	return reading, err
}
