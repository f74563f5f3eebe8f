package ledger

import (
	"testing"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/rules"
	"autodev/sidecar/internal/runs"
)

func TestOnlyThisReleasesFoldIsTrusted(t *testing.T) {
	for release, wantSeq := range map[string]int64{protocol.Release: 7, "0.0.1": 0} {
		p, cached := runs.Current(project.Project{Dir: t.TempDir()}), rules.New()
		cached.Seq = 7 // The logs are empty, so only the cache can say so.
		if err := writeFold(p, fold{Format: protocol.FormatVersion, Release: release, State: cached}); err != nil {
			t.Fatal(err)
		}
		if state, err := Read(p); err != nil || state.Seq != wantSeq {
			t.Errorf("with the fold of %s, seq is %d: %v", release, state.Seq, err)
		}
	}
}
