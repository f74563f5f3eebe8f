package check

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
)

// portInterval spaces the looks at a port's lock, whose release raises no event.
const portInterval = 100 * time.Millisecond

// hasPorts marks a context whose pass has its turn.
type hasPorts struct{}

// takePorts waits until no other pass on this machine is using a port that this one is
// granted, as two test suites on one database would fail each other. The turn lasts for the
// whole pass, since one check may prepare for the next. A call with the context that it returns does not wait.
func (p Pass) takePorts(ctx context.Context) (_ context.Context, release func(), err error) {
	var held []*flock.Flock
	release = func() {
		for _, lock := range held {
			_ = lock.Close() // Closing the file frees it, whatever is reported.
		}
	}
	if len(p.Shell.Allowed.Ports) == 0 || ctx.Value(hasPorts{}) != nil {
		return ctx, release, nil
	}
	dir := filepath.Join(p.Shell.Run.Project.Home(), "ports")
	if err := journal.MkdirAll(dir); err != nil {
		return ctx, nil, err
	}
	// All take them in one order, so no two wait for each other.
	for _, port := range slices.Compact(slices.Sorted(slices.Values(p.Shell.Allowed.Ports))) {
		lock := flock.New(filepath.Join(dir, fmt.Sprint(port, ".lock")))
		held = append(held, lock)
		free, err := lock.TryLock()
		if err == nil && !free {
			p.emit(protocol.EventNote, "", fmt.Sprintf("Waiting for the port %d, which other checks are using.", port))
			_, err = lock.TryLockContext(ctx, portInterval)
		}
		if err != nil {
			release()
			return ctx, nil, fmt.Errorf("wait for the port %d: %w", port, err)
		}
	}
	return context.WithValue(ctx, hasPorts{}, true), release, nil
}
