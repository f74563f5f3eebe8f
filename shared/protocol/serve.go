package protocol

// ServeResult is where `autodev serve` shows the run.
type ServeResult struct {
	// URL holds the token, and with it the user's authority.
	URL string `json:"url"`
	PID int    `json:"pid"`
}

// ServeStopResult is what `autodev serve --stop` did.
type ServeStopResult struct {
	// Stopped is false if no detached server was running.
	Stopped bool `json:"stopped"`
}
