package alarm

import (
	"context"
	"testing"
	"time"
)

func TestRingsNoEarlierThanItsTime(t *testing.T) {
	for _, in := range []time.Duration{-time.Hour, 0, 20 * time.Millisecond} {
		when := time.Now().Add(in).Round(0)
		<-At(t.Context(), when)
		if now := time.Now(); now.Before(when) {
			t.Errorf("rang at %v, before %v", now, when)
		}
	}
}

func TestSystemTimerWaitsWithoutTheFallback(t *testing.T) {
	when := time.Now().Add(20 * time.Millisecond).Round(0)
	if err := wait(t.Context(), when); err != nil || time.Until(when) > time.Millisecond {
		t.Errorf("returned %v with %v to go", err, time.Until(when))
	}
}

func TestEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	<-At(ctx, time.Now().Add(time.Hour))
	if ctx.Err() == nil {
		t.Error("rang an hour early")
	}
}
