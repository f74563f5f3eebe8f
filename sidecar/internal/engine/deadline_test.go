package engine

import (
	"path/filepath"
	"testing"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
)

func TestATimeToPauseThatIsWithdrawnEndsNoTurn(t *testing.T) {
	run := runs.Run{Dir: filepath.Join(t.TempDir(), "run")}
	passed := protocol.At(time.Now().Add(-time.Hour))
	for _, until := range []protocol.Time{passed, {}} {
		if _, err := run.Inbox().Put(protocol.Request{Kind: protocol.RequestDeadline, Until: until}); err != nil {
			t.Fatal(err)
		}
		if got := outlasts(t.Context(), run, passed); got == until.IsZero() {
			t.Errorf("with the time %v, ending the turn is %v", until, got)
		}
	}
}
