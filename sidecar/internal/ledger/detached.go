package ledger

import (
	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/runs"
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
func ReadSupervisor(run runs.Run) Supervisor {
	return readDetached(run.SupervisorPath(), func(s Supervisor) protocol.Process { return s.Process })
}

// WriteSupervisor is for the holder of the supervisor's lock.
func WriteSupervisor(run runs.Run, s Supervisor) error {
	return journal.CacheJSON(run.SupervisorPath(), s)
}

// ReadWatcher returns the live watcher of a project's queue, or the zero value.
func ReadWatcher(p project.Project) protocol.Process {
	return readDetached(runs.WatcherPath(p), func(watcher protocol.Process) protocol.Process { return watcher })
}

// WriteWatcher is for the holder of the watcher's lock.
func WriteWatcher(p project.Project) error {
	return journal.CacheJSON(runs.WatcherPath(p), proc.Self())
}

// Browser is browser.json: the process that keeps the run's browser open, and the way to its tools.
type Browser struct {
	protocol.Process
	Socket string `json:"socket,omitzero"`
	Token  string `json:"token,omitzero"`
}

// ReadBrowser returns the run's open browser, or the zero value.
func ReadBrowser(run runs.Run) Browser {
	return readDetached(run.BrowserPath(), func(b Browser) protocol.Process { return b.Process })
}

// WriteBrowser is for the holder of the run's lock.
func WriteBrowser(run runs.Run, b Browser) error { return journal.CacheJSON(run.BrowserPath(), b) }

// CloseBrowser returns once the run's browser, if it has one, is gone.
func CloseBrowser(run runs.Run) {
	if b := ReadBrowser(run); b.PID != 0 {
		proc.EndTree(b.Process)
	}
}

// readDetached reads a record that means nothing once its process is gone, and so is never synced.
func readDetached[Record any](path string, process func(Record) protocol.Process) Record {
	var none Record
	record, err := journal.ReadJSON[Record](path)
	if err != nil || !proc.Alive(process(record)) {
		return none
	}
	return record
}
