// Package daemon is the detached process that holds a run's lock and hosts its
// engine. It exits as soon as the run stops.
package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/agent/providers"
	"autodev/sidecar/internal/engine"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/ledger"
	"autodev/sidecar/internal/project"
)

// Run hosts the run until it stops. It writes one protocol.Greeting to
// launcher, as soon as it knows whether the run has started.
func Run(ctx context.Context, p project.Project, launcher io.Writer) error {
	// The launcher may be gone by then. Notify, unlike Ignore, is not inherited by agents.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	var once sync.Once
	greet := func(greeting protocol.Greeting) {
		once.Do(func() { _ = json.NewEncoder(launcher).Encode(greeting) })
	}

	err := host(ctx, p, func() { greet(protocol.Greeting{PID: os.Getpid()}) })
	switch {
	case errors.Is(err, ledger.ErrLocked):
		greet(protocol.Greeting{Busy: true})
		return nil
	case err != nil:
		greet(protocol.Greeting{Error: err.Error()})
	}
	return err
}

func host(ctx context.Context, p project.Project, started func()) error {
	bin, err := os.Executable()
	if err != nil {
		return err
	}
	options := engine.Options{Project: p, Bin: bin, Env: os.Environ(), Providers: providers.For, Started: started}
	for {
		l, err := ledger.Open(p)
		if err != nil {
			return err
		}
		if err := errors.Join(engine.Run(ctx, l, options), l.Close()); err != nil {
			return err
		}
		// Whoever asked for a start while the lock was held saw a live daemon, and launched none.
		requests, _, err := journal.Inbox{Dir: p.InboxDir()}.List()
		if !slices.ContainsFunc(requests, isResume) {
			return err
		}
	}
}

func isResume(request protocol.Request) bool { return request.Kind == protocol.RequestResume }
