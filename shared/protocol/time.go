package protocol

import "time"

// Time is an instant, stored in UTC to the millisecond.
type Time struct{ time.Time }

// At converts t, dropping what storing it would drop, so that a value in
// memory equals the same value read back.
func At(t time.Time) Time { return Time{t.UTC().Truncate(time.Millisecond)} }

// MarshalJSON writes a fixed-width timestamp, which sorts as text.
func (t Time) MarshalJSON() ([]byte, error) {
	return t.UTC().AppendFormat(nil, `"2006-01-02T15:04:05.000Z"`), nil
}

// Earliest takes the zero time for never.
func Earliest(times ...time.Time) (first time.Time) {
	for _, t := range times {
		if !t.IsZero() && (first.IsZero() || t.Before(first)) {
			first = t
		}
	}
	return first
}
