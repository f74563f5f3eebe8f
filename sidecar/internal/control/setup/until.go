package setup

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/text"
	"autodev/sidecar/internal/words"
)

var (
	errNoTime = errors.New(`give a time such as 7am, 06:30, "tomorrow 9:00", "mon 9am" or "2030-01-31 07:00", or a span such as 90m or 2h30m`)

	spanWords = text.Pattern(`^in |^\+|([hms])(?:ours?|rs?|inutes?|ins?|econds?|ecs?)\b| `)
	daysSpan  = text.Pattern(`^(\d{1,3})d(?:ays?)?$`)
	clockTidy = strings.NewReplacer("a.m.", "am", "p.m.", "pm", ".", ":", "noon", "12pm", "midnight", "12am", "at", "", " ", "")
)

// ParseUntil reads a span, a date and time, or a time of day, which is its next occurrence.
func ParseUntil(text string, now time.Time) (time.Time, error) {
	at, ok := readTime(words.Flat(strings.ToLower(text)), now)
	switch {
	case !ok:
		return time.Time{}, errNoTime
	case !at.After(now):
		return time.Time{}, fmt.Errorf("%s has already passed", at.Format("2006-01-02 15:04"))
	}
	return at, nil
}

// ParsePauseAt is ParseUntil for a run that may have a time already. It reads "never" as zero, which withdraws that.
func ParsePauseAt(text string, now time.Time) (time.Time, error) {
	if strings.EqualFold(strings.TrimSpace(text), protocol.Never) {
		return time.Time{}, nil
	}
	return ParseUntil(text, now)
}

func readTime(text string, now time.Time) (time.Time, bool) {
	span := spanWords().ReplaceAllString(text, "$1")
	if d, err := time.ParseDuration(span); err == nil {
		return now.Add(d), true
	}
	if d, err := time.ParseDuration(daysSpan().ReplaceAllString(span, "${1}h")); err == nil {
		return now.Add(24 * d), true
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if at, err := time.ParseInLocation(layout, strings.ToUpper(text), now.Location()); err == nil {
			return at, true
		}
	}
	if at, ok := onDay(now, text); ok {
		return nextIfPassed(at, now, 1), true
	}
	if first, rest, _ := strings.Cut(text, " "); rest != "" {
		if at, ok := onNamedDay(first, rest, now); ok {
			return at, true
		}
		last := strings.LastIndex(text, " ")
		return onNamedDay(text[last+1:], text[:last], now)
	}
	return time.Time{}, false
}

func onNamedDay(name, clock string, now time.Time) (time.Time, bool) {
	if date, err := time.ParseInLocation(time.DateOnly, name, now.Location()); err == nil {
		return onDay(date, clock)
	}
	switch name {
	case "today":
		return onDay(now, clock)
	case "tomorrow":
		return onDay(now.AddDate(0, 0, 1), clock)
	}
	for ahead := range 7 {
		day := now.AddDate(0, 0, ahead)
		if len(name) >= 3 && strings.HasPrefix(strings.ToLower(day.Weekday().String()), name) {
			at, ok := onDay(day, clock)
			return nextIfPassed(at, now, 7), ok
		}
	}
	return time.Time{}, false
}

// onDay refuses a bare number, which could be an hour of either half of the day, or a span.
func onDay(day time.Time, clock string) (time.Time, bool) {
	for _, layout := range []string{"15:04", "15:04:05", "3pm", "3:04pm"} {
		if t, err := time.Parse(layout, clockTidy.Replace(clock)); err == nil {
			return time.Date(day.Year(), day.Month(), day.Day(), t.Hour(), t.Minute(), t.Second(), 0, day.Location()), true
		}
	}
	return time.Time{}, false
}

func nextIfPassed(at, now time.Time, days int) time.Time {
	if at.After(now) {
		return at
	}
	return at.AddDate(0, 0, days)
}
