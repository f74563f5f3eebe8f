package ledger

import (
	"encoding/json"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// Browser is browser.json: the process that keeps the run's browser open, and
// the way to its tools. It means nothing once that process is gone, so it is not synced.
type Browser struct {
	protocol.Process
	Socket string `json:"socket,omitzero"`
	Token  string `json:"token,omitzero"`
}

// ReadBrowser returns the run's open browser, or the zero value.
func ReadBrowser(p project.Project) Browser {
	var b Browser
	data, _ := os.ReadFile(p.BrowserPath())
	if json.Unmarshal(data, &b) != nil || !proc.Alive(b.Process) {
		return Browser{}
	}
	return b
}

// WriteBrowser is for the holder of the run's lock.
func WriteBrowser(p project.Project, b Browser) error {
	data, err := json.Marshal(b)
	if err != nil {
		return err
	}
	return journal.WriteCache(p.BrowserPath(), data)
}

// CloseBrowser returns once the run's browser, if it has one, is gone.
func CloseBrowser(p project.Project) {
	if b := ReadBrowser(p); b.PID != 0 {
		proc.EndTree(b.Process)
	}
}
