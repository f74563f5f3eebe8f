package agent

import (
	"cmp"
	"context"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/price"
)

// Gauge is a Provider that can say how much is left of an account without taking a turn.
type Gauge interface {
	// ReadCapacity calls no model. The reading is empty for a login that has no windows, such as a key.
	ReadCapacity(ctx context.Context, program, env []string) (protocol.Reading, error)
}

// ReportReading passes on a reading, if anyone listens and it says anything.
func (t Turn) ReportReading(reading protocol.Reading) {
	if t.Measured != nil && (len(reading.Windows) > 0 || reading.Overage || reading.PaidModel != "") {
		t.Measured(reading)
	}
}

// Epoch is the instant that a provider gives in seconds; zero if it gave none, or one too late to store.
func Epoch(seconds int64) time.Time {
	if seconds <= 0 || seconds >= time.Date(10000, 1, 1, 0, 0, 0, 0, time.UTC).Unix() {
		return time.Time{}
	}
	return time.Unix(seconds, 0)
}

// Priced is the usage of some tokens, with the run's estimate of their cost.
func (t Turn) Priced(used price.Tokens) protocol.Usage {
	usage := protocol.Usage{InputTokens: used.Input + used.CacheWrite, CachedTokens: used.Cached, OutputTokens: used.Output}
	if t.Price != nil && usage.Tokens() > 0 {
		used.Model = cmp.Or(used.Model, t.Model)
		usage.CostUSD = t.Price(used)
	}
	return usage
}

// UsageSince is what a session's running total has grown by.
func UsageSince(before, now protocol.Usage) protocol.Usage {
	return protocol.Usage{
		InputTokens:  max(0, now.InputTokens-before.InputTokens),
		CachedTokens: max(0, now.CachedTokens-before.CachedTokens),
		OutputTokens: max(0, now.OutputTokens-before.OutputTokens),
		CostUSD:      max(0, now.CostUSD-before.CostUSD),
	}
}
