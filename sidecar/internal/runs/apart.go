package runs

import (
	"errors"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/memory"
)

// OpenMemory is the memory that the run's agents keep. An added run has its own.
func (r Run) OpenMemory() memory.Memory {
	if r.AddedID() == "" {
		return memory.Of(r.Project)
	}
	return memory.Apart(r.Project, filepath.Join(r.Parent().Dir, "memory"))
}

// Title tells the run from all others at work on this machine, for a person.
func (r Run) Title() string { return strings.TrimSpace(r.Project.Root + " " + r.AddedID()) }

// UnsharedIn is where, in one of the project's folders of caches, the run keeps those that two runs cannot use at once.
func (r Run) UnsharedIn(caches string) string {
	if r.AddedID() == "" {
		return caches
	}
	return filepath.Join(caches, r.own("run"))
}

// RemoveCaches deletes all that an added run keeps only to save time. The caller holds its lock.
func (r Run) RemoveCaches() (err error) {
	if r.AddedID() == "" {
		return nil
	}
	for _, dir := range []string{r.CopiesDir(), r.JudgesCachesDir(), r.TaskCachesDir(), r.UnsharedIn(r.CachesDir()), r.UnsharedIn(r.ReviewersCachesDir())} {
		err = errors.Join(err, journal.RemoveAll(dir))
	}
	return err
}

// Present lists the project's runs that may be at work: the current one, and the added ones that are not past.
func Present(p project.Project) []Run {
	present := []Run{Current(p)}
	queue, _ := ReadQueue(p) // The queue reports its own damage.
	for _, id := range queue.Runs {
		present = append(present, AddedAs(p, id))
	}
	return present
}
