package runs

import (
	"crypto/rand"
	"path/filepath"
	"strings"
	"time"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/memory"
	"autodev/sidecar/internal/repo/disk"
)

// NewID names a run that begins, or is added, now.
func NewID() string {
	return time.Now().UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:4])
}

// AddedAs is the run that was added to the queue with an id. It always works in a
// worktree, has that id before it begins, and stays in its folder when it has ended.
func AddedAs(p project.Project, id string) Run { return Run{Project: p, Dir: addedDir(p, id)} }

// Added lists the runs that were added to the queue, by id. One whose adding was cut short has no Order.
func Added(p project.Project) (added []Run) {
	for _, id := range disk.Names(addedDir(p, "")) {
		added = append(added, AddedAs(p, id))
	}
	return added
}

// AddedID is the id of an added run, or of the added run that a lane is in. It is empty for any other.
func (r Run) AddedID() string {
	if whole := r.Parent(); filepath.Dir(whole.Dir) == addedDir(r.Project, "") {
		return whole.Name()
	}
	return ""
}

// OpenMemory is the memory that the run's agents keep. An added run has its own.
func (r Run) OpenMemory() memory.Memory {
	if r.AddedID() == "" {
		return memory.Of(r.Project)
	}
	return memory.Apart(r.Project, filepath.Join(r.Parent().Dir, "memory"))
}

// Title tells the run from all others at work on this machine, for a person.
func (r Run) Title() string { return strings.TrimSpace(r.Project.Root + " " + r.AddedID()) }

// Order is an added run's.
func (r Run) Order() (protocol.Order, error) { return journal.Load[protocol.Order](r.orderPath()) }

// SetOrder stores it. The first call completes the adding, so it comes after the run's terms.
func (r Run) SetOrder(order protocol.Order) error { return journal.Store(r.orderPath(), order) }

func (r Run) orderPath() string { return filepath.Join(r.Parent().Dir, "order.json") }

// own sets the name of something that all a project's runs keep in one folder apart for an added run.
func (r Run) own(name string) string {
	if id := r.AddedID(); id != "" {
		return name + "." + id
	}
	return name
}

func addedDir(p project.Project, id string) string { return filepath.Join(p.Dir, "runs", id) }
