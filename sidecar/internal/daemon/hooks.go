package daemon

import (
	"cmp"
	"context"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/workspace"
)

// keepHooks settles which commit hooks judge the run. Call leave as it stops.
func keepHooks(ctx context.Context, l *ledger.Ledger, run runs.Run, config protocol.Config) (leave func() error, err error) {
	if w, _ := run.Worktree(); w == nil && !l.State.Started() { // the engine reports a damaged record
		leftovers, err := workspace.Leftovers(ctx, run, config)
		for _, span := range leftovers {
			err = cmp.Or(err, l.Record(protocol.Entry{Edits: &span}))
		}
		if err != nil {
			return nil, err
		}
	}
	store, err := workspace.KeepHooks(ctx, run, config, l.State.Started())
	return func() error {
		if !l.State.AwaitsHook(config) {
			return store(nil)
		}
		return store(l.State.Edits.Spans)
	}, err
}
