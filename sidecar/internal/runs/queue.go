package runs

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
)

// Queue is a project's record of the added runs that are not yet past. It spares
// everything that looks at them from reading the past ones.
type Queue struct {
	// Runs holds their ids, in the order that they start.
	Runs []string `json:"runs"`
	// Until is when they all pause.
	Until protocol.Time `json:"until,omitzero"`
	// SpentBefore is what each had cost when the count against queueCostUsd began.
	SpentBefore map[string]float64 `json:"spentBefore,omitzero"`
	// Spent is set once those that were working when queueCostUsd ran out have been told to pause.
	Spent bool `json:"spent,omitzero"`
	// Busy is set while the queue has work that goes on without the user.
	Busy bool `json:"busy,omitzero"`
}

// ReadQueue is empty for a project that has never added a run.
func ReadQueue(p project.Project) (Queue, error) { return loadIfThere[Queue](QueuePath(p)) }

// Present lists the project's runs that may be at work: the current one, and the added ones that are not past.
func Present(p project.Project) []Run {
	present := []Run{Current(p)}
	queue, _ := ReadQueue(p) // The queue reports its own damage.
	for _, id := range queue.Runs {
		present = append(present, AddedAs(p, id))
	}
	return present
}

// EditQueue stores what edit makes of the record. No other edit comes between.
func EditQueue(p project.Project, edit func(*Queue)) error {
	lock, err := journal.Lock(filepath.Join(p.Dir, "queue.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	queue, err := ReadQueue(p)
	if err != nil {
		return err
	}
	edit(&queue)
	return journal.Store(QueuePath(p), queue)
}

// Enlist puts a run last, unless it has a place.
func (q *Queue) Enlist(id string) {
	if !slices.Contains(q.Runs, id) {
		q.Runs = append(q.Runs, id)
	}
}

// QueuePath is the record. Storing it wakes the watcher.
func QueuePath(p project.Project) string { return filepath.Join(p.Dir, "queue.json") }

// WatcherLockPath is the file that the queue's one watcher locks.
func WatcherLockPath(p project.Project) string { return filepath.Join(p.Dir, "watcher.lock") }

// WatcherPath names the watcher.
func WatcherPath(p project.Project) string { return filepath.Join(p.Dir, "watcher.json") }

// Standing is what the queue has done with an added run, which its own logs cannot tell.
type Standing struct {
	Dropped bool `json:"dropped,omitzero"`
	// Failure says why its first start was given up.
	Failure string `json:"failure,omitzero"`
	// Until is the queue's time limit, as the run was last told it.
	Until protocol.Time `json:"until,omitzero"`
}

// Standing is zero for a run that was not added.
func (r Run) Standing() (Standing, error) { return loadIfThere[Standing](r.standingPath()) }

// SetStanding replaces it. The caller holds the lock of the run's requests.
func (r Run) SetStanding(standing Standing) error { return journal.Store(r.standingPath(), standing) }

func (r Run) standingPath() string { return filepath.Join(r.Dir, "standing.json") }

// SummaryPaths are the files and folders that change whenever the run's row in a list does.
func (r Run) SummaryPaths() []string {
	return []string{r.JournalPath(), r.ThreadPath(), r.InboxDir(), r.BoardDir(), r.confirmedPath(), r.orderPath(), r.standingPath(), r.worktreeRecordPath()}
}

// LastChanged is when the run was last added, dropped or at work.
func (r Run) LastChanged() time.Time {
	return slices.MaxFunc([]time.Time{modified(r.JournalPath()), modified(r.orderPath()), modified(r.standingPath())}, time.Time.Compare)
}

// LastConfirmed is the one among runs whose terms the user confirmed last. There must be one at least.
func LastConfirmed(among []Run) Run {
	return slices.MaxFunc(among, func(a, b Run) int { return modified(a.confirmedPath()).Compare(modified(b.confirmedPath())) })
}

// modified is zero for a file that is not there.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
