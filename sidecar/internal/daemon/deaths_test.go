package daemon

import (
	"testing"
	"time"
)

func TestOnlySixDeathsInFiveMinutesAreTooMany(t *testing.T) {
	for gap, want := range map[time.Duration]int{0: 6, time.Minute: 6, time.Minute + time.Second: 0} {
		var d deaths
		got := 0
		for n := 1; n <= 100 && got == 0; n++ {
			if d.tooMany(time.Unix(0, 0).Add(time.Duration(n) * gap)) {
				got = n
			}
		}
		if got != want {
			t.Errorf("with deaths %v apart it gave up at %d, want %d", gap, got, want)
		}
	}
}
