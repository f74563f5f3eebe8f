package project

import (
	"os"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
)

// MakeDir creates the run's folder, for its owner only.
func (p Project) MakeDir() error { return journal.MkdirAll(p.Dir) }

// GoalPath is the goal as the user edits it.
func (p Project) GoalPath() string { return p.userPath(GoalFile) }

// ReplacedGoalPath is where a goal is kept once WriteGoal has replaced it.
func (p Project) ReplacedGoalPath(goal string) string {
	return filepath.Join(p.Dir, "goals", Files{GoalFile: strings.TrimSpace(goal)}.Digest()[:12]+".md")
}

// BrowserDir holds the browser's profile and files.
func (p Project) BrowserDir() string { return filepath.Join(p.Dir, "browser") }

// BrowserPath is the record of the open browser.
func (p Project) BrowserPath() string { return filepath.Join(p.Dir, "browser.json") }

// MemoryPath is the memory that the user and the participants share.
func (p Project) MemoryPath() string { return p.userPath(memoryFile) }

// ThreadPath is the log of posts.
func (p Project) ThreadPath() string { return filepath.Join(p.Dir, "thread.jsonl") }

// JournalPath is the log of durable facts that are not posts.
func (p Project) JournalPath() string { return filepath.Join(p.Dir, "journal.jsonl") }

// FeedPath is the newest file of the feed.
func (p Project) FeedPath() string { return filepath.Join(p.Dir, "events.jsonl") }

// StatePath is the cached fold of the thread and the journal.
func (p Project) StatePath() string { return filepath.Join(p.Dir, "state.json") }

// SessionsPath holds each participant's provider session.
func (p Project) SessionsPath() string { return filepath.Join(p.Dir, "sessions.json") }

// InboxDir holds the requests that wait for the daemon.
func (p Project) InboxDir() string { return filepath.Join(p.Dir, "inbox") }

// LockPath is the file that the writer of the run's logs locks.
func (p Project) LockPath() string { return filepath.Join(p.Dir, "run.lock") }

// SupervisorLockPath is the file that the run's one supervisor locks.
func (p Project) SupervisorLockPath() string { return filepath.Join(p.Dir, "supervisor.lock") }

// SupervisorPath names the supervisor.
func (p Project) SupervisorPath() string { return filepath.Join(p.Dir, "supervisor.json") }

// StepPath holds the mark of the step in progress.
func (p Project) StepPath() string { return filepath.Join(p.Dir, "step") }

// ResultsDir holds the evidence that a run writes.
func (p Project) ResultsDir() string { return filepath.Join(p.Dir, "analysis_results") }

// HandoffDir holds the packets, and the records of their acceptance.
func (p Project) HandoffDir() string { return filepath.Join(p.ResultsDir(), "handoff") }

// ChecksDir holds the output of the checks.
func (p Project) ChecksDir() string { return filepath.Join(p.Dir, "checks") }

// RestorePath holds what it takes to finish or undo the run's last restore.
func (p Project) RestorePath() string { return filepath.Join(p.Dir, "restore.json") }

// ObjectsDir is the private store of snapshots, which a swarm's lanes share. One
// that format 1 gave a store of its own keeps it.
func (p Project) ObjectsDir() string {
	if own := filepath.Join(p.Dir, "objects"); exists(own) {
		return own
	}
	return filepath.Join(p.sharedDir(), "objects")
}

// DaemonLogPath receives the daemon's own output.
func (p Project) DaemonLogPath() string { return filepath.Join(p.Dir, "daemon.log") }

// ArchiveDir holds what an earlier run left.
func (p Project) ArchiveDir(run string) string { return filepath.Join(p.Dir, "archives", run) }

// Archives lists the ids of the archived runs.
func (p Project) Archives() (runs []string) {
	entries, _ := os.ReadDir(p.ArchiveDir("")) // there may be none
	for _, entry := range entries {
		runs = append(runs, entry.Name())
	}
	return runs
}

func (p Project) confirmedPath() string   { return filepath.Join(p.sharedDir(), "confirmed.json") }
func (p Project) archivingPath() string   { return filepath.Join(p.Dir, "archiving.json") }
func (p Project) memoryEditsPath() string { return filepath.Join(p.sharedDir(), "memory-edits.json") }
func (p Project) memoryLockPath() string  { return filepath.Join(p.sharedDir(), "memory.lock") }

func (p Project) userPath(name string) string {
	return filepath.Join(p.Root, Folder, filepath.FromSlash(name))
}
