// Package alarm holds the ways to wait. They keep time across a machine's sleep: a deadline
// follows the wall clock, and a timeout counts only time awake. It knows nothing of runs.
package alarm

import (
	"context"
	"log/slog"
	"time"
)

// At returns a channel that is closed once the wall clock reads when, or ctx
// ends. Go's own timers stand still while the machine sleeps, and so ring late.
func At(ctx context.Context, when time.Time) <-chan struct{} {
	when = when.Round(0) // A monotonic reading would be compared in place of the wall clock's.
	rung := make(chan struct{})
	go func() {
		defer close(rung)
		for ctx.Err() == nil && time.Now().Before(when) {
			if err := wait(ctx, when); err != nil && ctx.Err() == nil {
				slog.Warn("no wall-clock timer, so time asleep will lengthen this wait", "error", err)
				_ = Sleep(ctx, time.Until(when)) // The loop sees that ctx has ended.
			}
		}
	}()
	return rung
}
