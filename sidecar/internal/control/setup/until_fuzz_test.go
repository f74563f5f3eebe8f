package setup

import (
	"testing"
	"time"
)

func FuzzAnUntilIsRefusedOrLiesAheadAndReadsBack(f *testing.F) {
	for _, seed := range []string{"in 2 hours 30 mins", "3 days", "tomorrow at 9 a.m.", "noon mon", "2030-01-31 07:00", "2030-01-31T07:00+05:45"} {
		f.Add(seed, uint32(1_800_000_000))
	}
	f.Fuzz(func(t *testing.T, text string, epoch uint32) {
		now := time.Unix(int64(epoch), 0).UTC()
		at, err := ParseUntil(text, now)
		if err != nil {
			return
		}
		if again, err := ParseUntil(at.Format(time.RFC3339Nano), now); !at.After(now) || err != nil || !again.Equal(at) {
			t.Errorf("at %s, it is %s, and then %s: %v", now, at, again, err)
		}
	})
}
