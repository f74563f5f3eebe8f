package ledgertest

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/runs"
)

// PlayDaemon makes the test the run's live daemon, in a turn that lasts as long as the test.
func PlayDaemon(t testing.TB, run runs.Run) {
	t.Helper()
	l, err := ledger.Open(run)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	if err := l.Record(protocol.Entry{Daemon: new(proc.Self())}); err != nil {
		t.Fatal(err)
	}
}
