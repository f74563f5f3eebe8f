package daemon

import (
	"encoding/json"
	"io"
	"log"
	"os"
	"os/signal"
	"syscall"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/runs"
)

// greeter gives a launcher the one greeting that it waits for, and drops later ones.
type greeter struct {
	launcher io.Writer
	greeted  bool
}

// detach readies a process that outlives its launcher, which has aimed its stderr at the run's log.
func detach(run runs.Run, launcher io.Writer) *greeter {
	log.SetOutput(boundedLog{path: run.DaemonLogPath(), out: os.Stderr})
	// The launcher may be gone by then. Notify, unlike Ignore, is not inherited by agents.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return &greeter{launcher: launcher}
}

func (g *greeter) greet(greeting protocol.Greeting) {
	if !g.greeted {
		g.greeted = true
		_ = json.NewEncoder(g.launcher).Encode(greeting)
	}
}
