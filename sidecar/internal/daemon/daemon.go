// Package daemon is the two detached processes of an active run: the daemon,
// which holds the run's lock and hosts its engine, and the supervisor, which
// starts it again if it dies. Both exit when the run stops. It knows no surface.
package daemon

import (
	"context"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"sync/atomic"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/forge"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/runs"
	"autodev/sidecar/internal/swarm"
)

// garbagePercent trades processor time, of which a daemon uses little, for memory, which it holds all night.
// A swarm's daemon is busy, and small beside its agents.
const garbagePercent, swarmGarbagePercent = 25, 150

// errUnwanted means that a stop overtook the start that launched this daemon.
var errUnwanted = errors.New("the run is not to be started")

// Run hosts the run until it stops. It writes one protocol.Greeting to
// launcher, as soon as it knows whether the run has started. wake launches the project's watcher.
func Run(ctx context.Context, run runs.Run, launcher io.Writer, wake func(context.Context) error) error {
	debug.SetGCPercent(garbagePercent)
	greeter := detach(run, launcher)
	var ran atomic.Bool
	err := host(ctx, run, func() {
		ran.Store(true)
		greeter.greet(protocol.Greeting{PID: os.Getpid()})
	})
	if ran.Load() && ctx.Err() == nil && ledger.ReadSupervisor(run).PID == 0 { // Its supervisor was killed.
		alertUnsupervised(run, func() error { return wake(ctx) })
	}
	switch {
	case errors.Is(err, ledger.ErrLocked), errors.Is(err, errUnwanted):
		greeter.greet(protocol.Greeting{Busy: true})
		return nil
	case err != nil && ctx.Err() == nil:
		greeter.greet(protocol.Greeting{Error: err.Error()})
	}
	return err
}

func host(ctx context.Context, run runs.Run, started func()) error {
	bin, err := os.Executable()
	if err != nil {
		return err
	}
	if run.WantsPull() { // The watcher speaks to the forge, so nothing that this process starts has any use for its token.
		forge.ForgetTokens()
	}
	options := engine.Options{Run: run, Bin: bin, Env: os.Environ(), Providers: providers.For, Reader: providers.Reader, Started: started}
	for {
		if err := hostOnce(ctx, options); err != nil {
			return err
		}
		// Whoever asked for a start while the lock was held saw a live daemon, and launched none.
		if asked, err := readStartRequests(run); len(asked.starts) == 0 {
			return err
		}
	}
}

func hostOnce(ctx context.Context, options engine.Options) (err error) {
	l, err := ledger.Open(options.Run)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, l.Close()) }()
	options.Alert = func(event protocol.Alert) {
		l.Secrets.MaskAll(&event.Text)
		AlertUser(options.Run, event)
	}
	// Only under the lock is it certain that no stop has come and gone since the launch.
	asked, err := readStartRequests(options.Run)
	if err != nil {
		return err
	}
	if !asked.wantDaemon(l.State.Status) {
		return errUnwanted
	}
	team, unread := options.Run.ConfirmedTeam()
	if unread != nil {
		return engine.Run(ctx, l, options) // which reports it
	}
	leaveHooks, err := keepHooks(ctx, l, options.Run, team.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, leaveHooks()) }()
	if _, led := team.Leader(); led {
		debug.SetGCPercent(swarmGarbagePercent)
		return swarm.Run(ctx, l, options)
	}
	return engine.Run(ctx, l, options)
}
