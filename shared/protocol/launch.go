package protocol

// Greeting is the one line that a starting daemon prints, once it has made its
// baseline or failed to. Whoever launched it waits for this.
type Greeting struct {
	// PID is set when the run has started.
	PID int `json:"pid,omitzero"`
	// Port is where a detached `serve`, which greets the same way, listens.
	Port int `json:"port,omitzero"`
	// Busy means that another process has the run, or has just stopped it: look again.
	Busy bool `json:"busy,omitzero"`
	// Error says why the run refused to start.
	Error string `json:"error,omitzero"`
}
