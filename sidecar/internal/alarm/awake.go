package alarm

import (
	"context"
	"time"
)

// timeoutParts is how many parts a timeout is counted in. A sleep or a freeze, however
// long, uses up only the part that it falls in.
const timeoutParts = 50

// WithAwakeTimeout returns a context that ends, with cause, once this process has
// been awake for d. Go's own timers run on through a freeze, and on Windows
// through a sleep.
func WithAwakeTimeout(ctx context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	return WithIdleTimeout(ctx, d, cause, func() bool { return false })
}

// WithIdleTimeout is WithAwakeTimeout with a count that starts again whenever
// active reports that something has happened since it was last asked.
func WithIdleTimeout(ctx context.Context, d time.Duration, cause error, active func() bool) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for idle := 0; idle < timeoutParts; {
			if Sleep(ctx, d/timeoutParts) != nil {
				return
			}
			if idle++; active() {
				idle = 0
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}
