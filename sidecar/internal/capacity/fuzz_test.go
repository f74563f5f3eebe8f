package capacity

import (
	"testing"
	"time"

	"autodev/shared/protocol"
)

func FuzzWhatAProbePrintsIsRefusedOrKeptAsAPercent(f *testing.F) {
	f.Add([]byte(`{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"5h","used_pct":36,"resets_at":"2026-01-31T17:00:00Z"}]}]}`), "@work1=8")
	f.Add([]byte(`{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"id":"weekly opus","used_pct":1e308,"window_seconds":6e5}]}]}`), "a=1%, work1=NaN")
	f.Add([]byte(`{"schema":"usage-v1","rows":[{"status":"ok","windows":[{"used_pct":0,"resets_at":"9999-12-31T23:59:59-23:00"}]}]}`), "")
	f.Fuzz(func(t *testing.T, output []byte, caps string) {
		reading, err := parseUsage(output)
		if err != nil {
			return
		}
		machine := Machine{Home: t.TempDir(), Env: []string{envCap + "=" + caps}}
		must(t, machine.Record(work1(), reading))
		if kept := machine.load(work1()).Reading; len(kept.Windows) != len(reading.Windows) {
			t.Errorf("%+v came back as %+v", reading, kept)
		}
		got := machine.Cached(work1(), Policy{})
		if percent := got.Headroom != nil && *got.Headroom >= 0 && *got.Headroom <= 100; percent == (got.Level == protocol.LevelUnknown) {
			t.Errorf("got %+v", got)
		}
		if next := NextChange(got); !next.IsZero() && next.Before(time.Now().Add(-time.Minute)) {
			t.Errorf("it next changes at %s", next)
		}
	})
}
