package ledger

import (
	"encoding/json"
	"os"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
)

// Supervisor is supervisor.json.
type Supervisor struct {
	protocol.Process
	// SuspendAt is set once the run has ended, if the machine is to be suspended.
	SuspendAt protocol.Time `json:"suspendAt,omitzero"`
}

// Watching reports whether the supervisor would still start a daemon that died.
func (s Supervisor) Watching() bool { return s.PID != 0 && s.SuspendAt.IsZero() }

// ReadSupervisor returns the run's live supervisor, or the zero value.
func ReadSupervisor(p project.Project) Supervisor {
	return readDetached(p.SupervisorPath(), func(s Supervisor) protocol.Process { return s.Process })
}

// WriteSupervisor is for the holder of the supervisor's lock.
func WriteSupervisor(p project.Project, s Supervisor) error {
	return journal.CacheJSON(p.SupervisorPath(), s)
}

// Browser is browser.json: the process that keeps the run's browser open, and the way to its tools.
type Browser struct {
	protocol.Process
	Socket string `json:"socket,omitzero"`
	Token  string `json:"token,omitzero"`
}

// ReadBrowser returns the run's open browser, or the zero value.
func ReadBrowser(p project.Project) Browser {
	return readDetached(p.BrowserPath(), func(b Browser) protocol.Process { return b.Process })
}

// WriteBrowser is for the holder of the run's lock.
func WriteBrowser(p project.Project, b Browser) error { return journal.CacheJSON(p.BrowserPath(), b) }

// CloseBrowser returns once the run's browser, if it has one, is gone.
func CloseBrowser(p project.Project) {
	if b := ReadBrowser(p); b.PID != 0 {
		proc.EndTree(b.Process)
	}
}

// readDetached reads a record that means nothing once its process is gone, and so is never synced.
func readDetached[Record any](path string, process func(Record) protocol.Process) Record {
	var record, none Record
	data, _ := os.ReadFile(path)
	if json.Unmarshal(data, &record) != nil || !proc.Alive(process(record)) {
		return none
	}
	return record
}
