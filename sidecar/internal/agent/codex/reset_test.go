package codex

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func FuzzAResetInWordsIsNoneOrNotLongPast(f *testing.F) {
	f.Add("Try again at Jan 1st, 2028 12:30 AM.", uint32(1_800_000_000), uint16(0))
	f.Add("or try again at 1:30 AM", uint32(1_825_563_600), uint16(45))
	zone := zoneOf([]string{"TZ=America/New_York"})
	f.Fuzz(func(t *testing.T, message string, epoch uint32, minutes uint16) {
		now := time.Unix(int64(epoch), 0).In(zone)
		if got := resetTime(nil, message, now); !got.IsZero() && got.Before(now.Add(-time.Minute)) {
			t.Errorf("at %s, got %s", now, got)
		}
		// When the clocks go back the earlier of two readings is taken, so only a late one is wrong.
		reset := now.Add(time.Duration(minutes) * time.Minute)
		got := resetTime(nil, reset.Format("Try again at Jan 2th, 2006 3:04 PM."), now)
		if late := got.Sub(reset); late > time.Minute || late <= -time.Hour {
			t.Errorf("at %s, %s was read as %s", now, reset, got)
		}
	})
}

func TestAResetInWordsIsRightAcrossZonesMidnightAndDaylightSaving(t *testing.T) {
	for name, test := range map[string]struct{ zone, now, words, want string }{
		"today":               {"Asia/Kathmandu", "2027-01-10T04:00:00Z", "3:45 PM", "2027-01-10T10:01:00Z"},
		"past midnight":       {"Europe/Berlin", "2027-12-31T22:00:00Z", "Jan 1st, 2028 12:30 AM", "2027-12-31T23:31:00Z"},
		"read after midnight": {"UTC", "2027-01-11T00:00:01Z", "11:59 PM", "2027-01-11T00:00:00Z"},
		"clocks go forward":   {"America/New_York", "2027-03-14T06:00:00Z", "3:30 AM", "2027-03-14T07:31:00Z"},
		"the first 1:30":      {"America/New_York", "2027-11-07T05:00:00Z", "1:30 AM", "2027-11-07T05:31:00Z"},
		"the second 1:30":     {"America/New_York", "2027-11-07T05:45:00Z", "1:30 AM", "2027-11-07T06:31:00Z"},
		"long past":           {"UTC", "2027-01-11T12:00:00Z", "9:00 AM", "0001-01-01T00:00:00Z"},
		"no time":             {"UTC", "2027-01-11T12:00:00Z", "some point", "0001-01-01T00:00:00Z"},
	} {
		now, err := time.Parse(time.RFC3339, test.now)
		got := resetTime(nil, "Try again at "+test.words+".", now.In(zoneOf([]string{"TZ=" + test.zone})))
		if err != nil || got.UTC().Format(time.RFC3339) != test.want {
			t.Errorf("%s: got %v, %v; want %s", name, got.UTC(), err, test.want)
		}
	}
}
