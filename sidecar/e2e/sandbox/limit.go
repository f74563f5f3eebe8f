package sandbox

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"autodev/sidecar/internal/proc"
)

// EndWithin ends all that was started in the box when the test ends. If the test
// outlasts the limit it fails, and they are ended then, which frees whatever waits
// for one of them. Call it after t.Parallel. A benchmark has no limit.
func (b *Box) EndWithin(limit time.Duration) {
	var watching sync.WaitGroup
	if _, benchmark := b.t.(*testing.B); !benchmark {
		watching.Go(func() { b.endAfter(b.t.Context(), limit) })
	}
	// The first call sets when all of a test's folders are removed: after this, so that nothing still writes there.
	b.t.TempDir()
	b.t.Cleanup(func() {
		watching.Wait()
		b.endProcesses()
	})
}

func (b *Box) endAfter(ctx context.Context, limit time.Duration) {
	if !lasts(ctx, limit) {
		return
	}
	var running strings.Builder
	found, _ := proc.Marked("HOME", b.Home)
	for _, each := range found {
		fmt.Fprintf(&running, "\n%d %s", each.Process.PID, each.Command)
	}
	b.t.Errorf("the test has not ended after %s, so its processes are being ended:%s", limit, &running)
	// The test may go on to start more.
	for b.endProcesses(); lasts(ctx, time.Second); {
		b.endProcesses()
	}
}

// endProcesses finds them by their home, which no other process has.
func (b *Box) endProcesses() {
	if err := proc.EndMarked("HOME", b.Home); err != nil {
		b.t.Error(err)
	}
}

func lasts(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
