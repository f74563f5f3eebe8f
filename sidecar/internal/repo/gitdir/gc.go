package gitdir

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/repo/disk"
)

const (
	// gcPatience is how long a checkpoint waits for a `git gc`. An agent's post waits with it.
	gcPatience = 20 * time.Second
	gcInterval = 20 * time.Millisecond
)

// AwaitGC waits a while for the `git gc` that is under way, and reports whether none is left.
func (l Layout) AwaitGC(ctx context.Context) bool {
	for deadline := time.Now().Add(gcPatience); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(gcInterval) {
		var gc protocol.Process
		text, _ := disk.ReadText(filepath.Join(l.CommonDir, "gc.pid"))
		if _, err := fmt.Sscan(text, &gc.PID); err != nil || !proc.Alive(gc) {
			return true
		}
	}
	return false
}
