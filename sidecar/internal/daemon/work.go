package daemon

import (
	"context"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/daemon/power"
	"autodev/sidecar/internal/daemon/worker"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm"
)

// Work is `autodev worker`: it hosts this machine's share of others' swarms, until ctx ends.
// wake launches the watcher of a run's project.
func Work(ctx context.Context, home string, tell func(protocol.WorkerNews), wake func(runs.Run) error) error {
	bin, err := os.Executable()
	if err != nil {
		return err
	}
	env := os.Environ()
	host := func(ctx context.Context, run runs.Run, l *ledger.Ledger) error {
		defer power.StayAwake("A swarm is at work in " + run.Project.Root)()
		options := engine.Options{Run: run, Bin: bin, Env: env, Providers: providers.For, Reader: providers.Reader, Started: func() {}}
		stoppedHere, err := swarm.Serve(ctx, l, options)
		if stoppedHere { // The machine where it began may be gone.
			alertUnsupervised(run, func() error { return wake(run) })
		}
		return err
	}
	return worker.Worker{Home: home, Env: env, Host: host, Tell: tell}.Serve(ctx)
}
