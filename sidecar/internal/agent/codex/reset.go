package codex

import (
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/text"
)

// tryAgainAt matches Codex's own words, in its local time. It gives no date for today.
var tryAgainAt = text.Pattern(`(?i)try again at (?:(\w{3} \d+)\w\w, (\d{4}) )?(\d+:\d\d [AP]M)`)

// resetTime is when a usage limit lifts: exactly, if a window is full, and else as the message says.
func resetTime(windows []protocol.Window, message string, now time.Time) (reset time.Time) {
	for _, w := range windows {
		if w.UsedPercent >= 100 && w.ResetsAt.After(reset) {
			reset = w.ResetsAt.Time
		}
	}
	parts := tryAgainAt().FindStringSubmatch(message)
	if !reset.IsZero() || parts == nil {
		return reset
	}
	days := []string{parts[1] + " " + parts[2]}
	if parts[1] == "" {
		// Midnight may have passed since Codex wrote it.
		days = []string{now.Add(-time.Minute).Format("Jan 2 2006"), now.Format("Jan 2 2006")}
	}
	const layout = "Jan 2 2006 3:04 PM"
	for _, day := range days {
		said := day + " " + parts[3]
		at, err := time.ParseInLocation(layout, said, now.Location())
		if err != nil {
			break
		}
		// When the clocks go back, two instants read the same.
		for _, instant := range []time.Time{at.Add(-time.Hour), at, at.Add(time.Hour)} {
			// The message drops the seconds, so only the end of its minute is sure.
			if end := instant.Add(time.Minute); instant.Format(layout) == said && end.After(now.Add(-time.Minute)) {
				return end
			}
		}
	}
	return time.Time{}
}

// zoneOf is the time zone of a process started with env.
func zoneOf(env []string) *time.Location {
	if name := proc.Getenv(env, "TZ"); name != "" {
		if zone, err := time.LoadLocation(name); err == nil {
			return zone
		}
	}
	return time.Local
}
