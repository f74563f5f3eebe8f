package setup

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata"
)

func TestUntilIsReadAsPeopleTypeIt(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// A Saturday, and the clocks go forward tonight.
	now := time.Date(2026, 3, 28, 22, 0, 0, 0, berlin)
	for want, forms := range map[string]string{
		"03-29 07:00":    "7am|7 AM|07:00|7:00|7.00|7 a.m.|at 7am|tomorrow 7am|7am tomorrow|Tomorrow at 7:00|sun 7am|2026-03-29 07:00|2026-03-29T07:00|2026-03-29T05:00:00Z|8h|in 8 hours",
		"03-28 23:30":    "23:30|11:30pm|today 23:30|sat 23:30|90m|1h30m|1.5h|+90min|1 hour 30 minutes",
		"03-29 00:00":    "midnight|12am|0:00",
		"03-29 12:00":    "noon|12pm",
		"03-29 22:00":    "22:00",
		"03-30 23:00":    "2d|2 days|Monday 11pm",
		"04-04 09:00":    "saturday 9am",
		"already passed": "today 7am|2020-01-01 07:00|-5m|0",
		"give a time":    "|7|25:00|13pm|soon|tomorrow|mo 9am|2026-02-30 07:00",
	} {
		for form := range strings.SplitSeq(forms, "|") {
			at, err := ParseUntil(form, now)
			got := at.In(berlin).Format("01-02 15:04")
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%q gives %s, want %s", form, got, want)
			}
		}
	}
}
