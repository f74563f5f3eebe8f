package gitdir

import (
	"context"
	"fmt"
	"path/filepath"
	"time"

	"github.com/shirou/gopsutil/v4/process"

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
		var pid int32
		text, _ := disk.ReadText(filepath.Join(l.CommonDir, "gc.pid"))
		if _, err := fmt.Sscan(text, &pid); err != nil {
			return true
		}
		if alive, _ := process.PidExistsWithContext(ctx, pid); !alive {
			return true
		}
	}
	return false
}
