package view

import (
	"cmp"
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Duration is a span in its two largest units: "8s", "3m05s", "2h10m", "3d4h".
func Duration(d time.Duration) string {
	switch s := int(max(d, 0).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	case s < 48*3600:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	default:
		return fmt.Sprintf("%dd%dh", s/(24*3600), s/3600%24)
	}
}

// Seconds is Duration for a span as it is stored.
func Seconds(seconds float64) string { return Duration(time.Duration(seconds * float64(time.Second))) }

// Dollars is a cost, to the cent.
func Dollars(usd float64) string {
	return cmp.Or(when(usd > 0 && usd < 0.005, "<$0.01"), fmt.Sprintf("$%.2f", usd))
}

// Usage is tokens, and their estimated cost if there is one: "12.3k tokens, est. $0.42".
func Usage(usage protocol.Usage) string {
	var tokens string
	switch n := usage.Tokens(); {
	case n < 1000:
		tokens = words.Count(int(n), "token")
	case n < 999_950: // any more rounds to 1000.0k
		tokens = fmt.Sprintf("%.1fk tokens", float64(n)/1e3)
	default:
		tokens = fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	}
	return commas(tokens, when(usage.CostUSD > 0, "est. "+Dollars(usage.CostUSD)))
}

// Spent counts the time of turns, and so none that the run spent stopped or asleep.
func Spent(spend protocol.Spend) string {
	return Dotted(words.Count(spend.Turns, "turn"), Seconds(spend.Seconds), when(spend.Usage != protocol.Usage{}, Usage(spend.Usage)))
}
