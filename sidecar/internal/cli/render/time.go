package render

import (
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/view"
)

// FrameTime is the pace of the spinner.
const FrameTime = 100 * time.Millisecond

// Spinner is the frame to show at a moment.
func Spinner(now time.Time) string {
	frames := []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
	return string(frames[now.UnixMilli()/FrameTime.Milliseconds()%int64(len(frames))])
}

// moment is a time on the clock of now's zone, and how far off it is if it is to come: "09:12", "Mon 4 Jan 09:00 (in 3d4h)".
func moment(at, now time.Time) string {
	at = at.In(now.Location())
	text := at.Format("15:04")
	if at.Format(time.DateOnly) != now.Format(time.DateOnly) {
		text = at.Format("Mon 2 Jan 15:04")
	}
	if at.After(now) {
		text += " (in " + view.Duration(at.Sub(now)) + ")"
	}
	return text
}

// clock is a time to the second, with its day unless that is today.
func clock(ts protocol.Time) string {
	if ts.Local().Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return ts.Local().Format("Jan 2 15:04:05")
	}
	return ts.Local().Format(time.TimeOnly)
}
