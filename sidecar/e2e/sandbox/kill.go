package sandbox

import (
	"context"
	"os"
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/e2e/hang"
	"autodev/sidecar/internal/proc"
)

// Processes are those that were started in the box, as no other has its home.
func (b *Box) Processes() []proc.Found {
	b.t.Helper()
	found, err := proc.Marked("HOME", b.Home)
	b.must(err)
	return found
}

// Kill kills processes together, and counts those that were still there. It returns once all have
// exited: until then a killed process keeps its locks, and passes for a live one.
func Kill(t testing.TB, targets ...protocol.Process) (killed int) {
	t.Helper()
	for _, target := range targets {
		// The handle comes first, so that a pid reused after the look is not signalled.
		if process, err := os.FindProcess(target.PID); err == nil {
			if proc.Alive(target) && process.Kill() == nil {
				killed++
			}
			_ = process.Release()
		}
	}
	// The test's own context has ended by the time of its clean-up.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.Context()), hang.Wait)
	defer cancel()
	for _, target := range targets {
		if err := proc.Await(ctx, target); err != nil {
			t.Fatalf("process %d will not die: %v", target.PID, err)
		}
	}
	return killed
}

// KillFound is Kill for processes that a search found.
func KillFound(t testing.TB, found []proc.Found) {
	t.Helper()
	var targets []protocol.Process
	for _, each := range found {
		targets = append(targets, each.Process)
	}
	Kill(t, targets...)
}
