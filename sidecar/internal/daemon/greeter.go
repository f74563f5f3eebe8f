package daemon

import (
	"encoding/json"
	"io"
	"os"
	"os/signal"
	"syscall"

	"autodev/shared/protocol"
)

// greeter gives a launcher the one greeting that it waits for, and drops later ones.
type greeter struct {
	launcher io.Writer
	greeted  bool
}

func newGreeter(launcher io.Writer) *greeter {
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
