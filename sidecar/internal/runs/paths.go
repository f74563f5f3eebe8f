package runs

import (
	"path/filepath"

	"autodev/sidecar/internal/repo/disk"
)

// BrowserDir holds the browser's profile and files.
func (r Run) BrowserDir() string { return filepath.Join(r.Dir, "browser") }

// BrowserPath is the record of the open browser.
func (r Run) BrowserPath() string { return filepath.Join(r.Dir, "browser.json") }

// ThreadPath is the log of posts.
func (r Run) ThreadPath() string { return filepath.Join(r.Dir, "thread.jsonl") }

// JournalPath is the log of durable facts that are not posts.
func (r Run) JournalPath() string { return filepath.Join(r.Dir, "journal.jsonl") }

// FeedPath is the newest file of the feed.
func (r Run) FeedPath() string { return filepath.Join(r.Dir, "events.jsonl") }

// StatePath is the cached fold of the thread and the journal.
func (r Run) StatePath() string { return filepath.Join(r.Dir, "state.json") }

// SessionsPath holds each participant's provider session.
func (r Run) SessionsPath() string { return filepath.Join(r.Dir, "sessions.json") }

// InboxDir holds the requests that wait for the daemon.
func (r Run) InboxDir() string { return filepath.Join(r.Dir, "inbox") }

// LockPath is the file that the writer of the run's logs locks.
func (r Run) LockPath() string { return filepath.Join(r.Dir, "run.lock") }

// RequestsLockPath is the file that is locked while a request is checked and stored.
func (r Run) RequestsLockPath() string { return filepath.Join(r.Dir, "requests.lock") }

// SupervisorLockPath is the file that the run's one supervisor locks.
func (r Run) SupervisorLockPath() string { return filepath.Join(r.Dir, "supervisor.lock") }

// SupervisorPath names the supervisor.
func (r Run) SupervisorPath() string { return filepath.Join(r.Dir, "supervisor.json") }

// StepPath holds the mark of the step in progress.
func (r Run) StepPath() string { return filepath.Join(r.Dir, "step") }

// TempDir holds the sandbox's record of each launch, and what it has set aside.
func (r Run) TempDir() string { return filepath.Join(r.Dir, "tmp") }

// ResultsDir holds the evidence that a run writes.
func (r Run) ResultsDir() string { return filepath.Join(r.Dir, "analysis_results") }

// HandoffDir holds the packets, and the records of their acceptance.
func (r Run) HandoffDir() string { return filepath.Join(r.ResultsDir(), "handoff") }

// ChecksDir holds the output of the checks.
func (r Run) ChecksDir() string { return filepath.Join(r.Dir, "checks") }

// RestorePath holds what it takes to finish or undo the run's last restore.
func (r Run) RestorePath() string { return filepath.Join(r.Dir, "restore.json") }

// ObjectsDir is the private store of snapshots, which a swarm's lanes share. One
// that format 1 gave a store of its own keeps it.
func (r Run) ObjectsDir() string {
	if own := filepath.Join(r.Dir, "objects"); disk.Exists(own) {
		return own
	}
	return filepath.Join(r.Project.Dir, "objects")
}

// DaemonLogPath receives the daemon's own output.
func (r Run) DaemonLogPath() string { return filepath.Join(r.Dir, "daemon.log") }
