package runs

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/project/memory"
	"autodev/sidecar/internal/repo/disk"
)

// Archive moves the run's records to the archive named run, copies its terms and the
// memory there, and takes the entries out of the memory. The caller holds the run's lock.
//
// It first records what it is about to do, and each step can be repeated, so
// FinishArchive can complete it after a kill at any point.
func (r Run) Archive(run string) error {
	if err := r.FinishArchive(); err != nil {
		return err
	}
	if !IsName(run) {
		return fmt.Errorf("%q cannot name an archive", run)
	}
	if disk.Exists(archiveDir(r.Project, run)) {
		return fmt.Errorf("the archive %s exists already; move it away first", archiveDir(r.Project, run))
	}
	// What would stop the archive halfway stops it now.
	_, memoryErr := memory.Of(r.Project).Read()
	_, termsErr := r.termsToArchive()
	if err := errors.Join(memoryErr, termsErr, r.MakeDir()); err != nil {
		return err
	}
	if err := journal.Store(r.archivingPath(), run); err != nil {
		return err
	}
	return r.FinishArchive()
}

// FinishArchive completes an Archive that was interrupted, if there is one.
// Call it on taking the run's lock, before opening any log.
func (r Run) FinishArchive() error {
	run, err := loadIfThere[string](r.archivingPath())
	if err != nil || run == "" {
		return err
	}
	dir := archiveDir(r.Project, run)
	for _, step := range []func(string) error{journal.MkdirAll, r.moveRecords, r.copyTerms, memory.Of(r.Project).Archive} {
		if err := step(dir); err != nil {
			return fmt.Errorf("archive the run in %s: %w", dir, err)
		}
	}
	if err := os.Remove(r.archivingPath()); err != nil {
		return fmt.Errorf("finish the archive: %w", err)
	}
	return journal.SyncDir(r.Dir)
}

func (r Run) moveRecords(dir string) error {
	entries, err := os.ReadDir(r.Dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if from := filepath.Join(r.Dir, entry.Name()); r.isRunRecord(from) {
			if err := os.Rename(from, filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	_ = os.RemoveAll(r.TaskCachesDir())
	_ = r.RemoveCopies()       // The next run brings what is left in step.
	_ = os.Remove(r.TempDir()) // Only if it is empty: what the sandbox has set aside there may be the user's.
	return errors.Join(os.RemoveAll(r.AdditionsDir()), journal.SyncDir(dir), journal.SyncDir(r.Dir))
}

// isRunRecord goes by the start of the name, to take in the rotated feed and
// the torn lines that were set aside.
func (r Run) isRunRecord(path string) bool {
	records := []string{r.ThreadPath(), r.JournalPath(), r.FeedPath(), r.StatePath(), r.SessionsPath(), r.ChecksDir(), r.ProofsDir(), r.Exam().Dir, r.LanesDir(), r.BoardDir(), r.ResultsDir(), r.RestorePath(), r.worktreeRecordPath(), r.choicePath()}
	return slices.ContainsFunc(records, func(record string) bool {
		return strings.HasPrefix(path, strings.TrimSuffix(record, filepath.Ext(record)))
	})
}

// termsToArchive are the confirmed ones, since goal.md may hold the next goal
// already. A run that was never confirmed has only that goal.
func (r Run) termsToArchive() (project.Files, error) {
	if confirmed, err := r.Confirmed(); !errors.Is(err, ErrUnconfirmed) {
		return confirmed, err
	}
	goal, err := r.Project.Goal()
	return project.Files{project.GoalFile: goal}, err
}

// copyTerms leaves the originals for the next run, so that the user is asked only about what changes.
func (r Run) copyTerms(dir string) error {
	goalPath := filepath.Join(dir, project.GoalFile)
	if disk.Exists(goalPath) {
		return nil
	}
	terms, err := r.termsToArchive()
	if err == nil && len(terms) > 1 {
		err = journal.Store(Run{Dir: dir}.confirmedPath(), terms)
	}
	if err != nil {
		return err
	}
	return journal.WriteFile(goalPath, []byte(terms[project.GoalFile]), 0o600)
}

func (r Run) archivingPath() string { return filepath.Join(r.Dir, "archiving.json") }

// IsName reports whether a text could name a run's folder, and nothing outside it.
func IsName(id string) bool { return filepath.IsLocal(id) && filepath.Base(id) == id && id != "." }
