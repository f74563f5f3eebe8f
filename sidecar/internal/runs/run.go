// Package runs says where a project's runs are on this machine, and keeps what each
// owns beside its logs: the terms that it was confirmed under, and its worktree.
// It does not know what the logs hold.
package runs

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo/disk"
)

// Run is the folder of one run: a project's current run, an added one, an archived one, or a lane of any.
type Run struct {
	Project project.Project
	Dir     string
	// parentDir is set in a lane.
	parentDir string
}

// Current is the run that commands mean unless they name another. It may not have begun.
func Current(p project.Project) Run { return Run{Project: p, Dir: p.Dir} }

// ArchivedAs is the run that has ended under a name, which is its id if it had begun.
func ArchivedAs(p project.Project, name string) Run { return Run{Project: p, Dir: archiveDir(p, name)} }

// Others lists the runs that were added, and then those that have ended.
func Others(p project.Project) []Run { return append(Added(p), Archived(p)...) }

// Archived lists the runs that have ended, oldest first.
func Archived(p project.Project) (ended []Run) {
	for _, name := range disk.Names(archiveDir(p, "")) {
		ended = append(ended, ArchivedAs(p, name))
	}
	return ended
}

// Ended reports whether the run is in the archive.
func (r Run) Ended() bool { return r.Parent().Dir != r.Project.Dir && r.AddedID() == "" }

// Lane is the run of one of a swarm's tasks.
func (r Run) Lane(task string) Run {
	return Run{Project: r.Project, Dir: filepath.Join(r.LanesDir(), task), parentDir: r.Dir}
}

// Lanes lists those that have a folder on this machine.
func (r Run) Lanes() (lanes []Run) {
	for _, task := range disk.Names(r.LanesDir()) {
		lanes = append(lanes, r.Lane(task))
	}
	return lanes
}

// Name is a lane's task, or the name of an archived run.
func (r Run) Name() string { return filepath.Base(r.Dir) }

// Parent is the swarm of a lane. Any other run is its own.
func (r Run) Parent() Run { return Run{Project: r.Project, Dir: cmp.Or(r.parentDir, r.Dir)} }

// MakeDir creates the run's folder, for its owner only.
func (r Run) MakeDir() error { return journal.MkdirAll(r.Dir) }

// Exists reports whether the run has a folder.
func (r Run) Exists() bool { return disk.Exists(r.Dir) }

// Inbox holds the user's requests to the run.
func (r Run) Inbox() journal.Inbox { return journal.Inbox{Dir: r.InboxDir()} }

func archiveDir(p project.Project, name string) string { return filepath.Join(p.Dir, "archives", name) }

// loadIfThere is zero for a record that was never stored.
func loadIfThere[T any](path string) (T, error) {
	record, err := journal.Load[T](path)
	if errors.Is(err, fs.ErrNotExist) {
		return record, nil
	}
	return record, err
}

// storeInNewFolder is for a record whose folder may not be there yet.
func storeInNewFolder[T any](path string, record T) error {
	if err := journal.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	return journal.Store(path, record)
}
