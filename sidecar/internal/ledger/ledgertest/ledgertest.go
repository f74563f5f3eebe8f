// Package ledgertest gives tests a run's records without a daemon. Only tests import it.
package ledgertest

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
)

// Store appends posts and entries, as a daemon would.
func Store(t testing.TB, run runs.Run, records ...any) {
	t.Helper()
	l, err := ledger.Open(run)
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		if post, ok := record.(protocol.Post); ok {
			_, err = l.Post(post)
		} else {
			err = l.Record(record.(protocol.Entry))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := l.Close(); err != nil {
		t.Fatal(err)
	}
}
