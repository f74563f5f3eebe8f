package render

import (
	"fmt"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/words"
)

// Duration is a span in its two largest units: "8s", "3m05s", "2h10m".
func Duration(d time.Duration) string {
	switch s := int(max(d, 0).Seconds()); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	default:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
}

// Usage is tokens, and their estimated cost if there is one: "12.3k tokens, est. $0.42".
func Usage(usage protocol.Usage) string {
	var text string
	switch n := usage.Tokens(); {
	case n < 1000:
		text = words.Count(int(n), "token")
	case n < 999_950: // any more rounds to 1000.0k
		text = fmt.Sprintf("%.1fk tokens", float64(n)/1e3)
	default:
		text = fmt.Sprintf("%.1fM tokens", float64(n)/1e6)
	}
	switch {
	case usage.CostUSD >= 0.005:
		text += fmt.Sprintf(", est. $%.2f", usage.CostUSD)
	case usage.CostUSD > 0:
		text += ", est. <$0.01"
	}
	return text
}

// Spent counts the time of turns, as every surface does, and so none that the run spent stopped or asleep.
func Spent(spend protocol.Spend, separator string) string {
	text := words.Count(spend.Turns, "turn") + separator + Duration(time.Duration(spend.Seconds*float64(time.Second)))
	if spend.Usage != (protocol.Usage{}) {
		text += separator + Usage(spend.Usage)
	}
	return text
}

// FrameTime is the pace of the spinner.
const FrameTime = 100 * time.Millisecond

// Spinner is the frame to show at a moment.
func Spinner(now time.Time) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[now.UnixMilli()/FrameTime.Milliseconds()%int64(len(frames))])
}
