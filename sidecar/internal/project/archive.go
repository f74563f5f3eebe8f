package project

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/journal"
)

// Archive moves the run's records to ArchiveDir(run), copies the goal and the
// memory there, and takes the entries out of the memory. The caller holds the run's lock.
//
// It first records what it is about to do, and each step can be repeated, so
// FinishArchive can complete it after a kill at any point.
func (p Project) Archive(run string) error {
	if err := p.FinishArchive(); err != nil {
		return err
	}
	if !filepath.IsLocal(run) || filepath.Base(run) != run || run == "." {
		return fmt.Errorf("%q cannot name an archive", run)
	}
	if exists(p.ArchiveDir(run)) {
		return fmt.Errorf("the archive %s exists already; move it away first", p.ArchiveDir(run))
	}
	// What would stop the archive halfway stops it now.
	_, memoryErr := p.ReadMemory()
	_, goalErr := p.goalToArchive()
	if err := errors.Join(memoryErr, goalErr, p.MakeDir()); err != nil {
		return err
	}
	if err := store(p.archivingPath(), run); err != nil {
		return err
	}
	return p.FinishArchive()
}

// FinishArchive completes an Archive that was interrupted, if there is one.
// Call it on taking the run's lock, before opening any log.
func (p Project) FinishArchive() error {
	run, err := load[string](p.archivingPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	dir := p.ArchiveDir(run)
	for _, step := range []func(string) error{journal.MkdirAll, p.moveRecords, p.archiveGoal, p.archiveMemory} {
		if err := step(dir); err != nil {
			return fmt.Errorf("archive the run in %s: %w", dir, err)
		}
	}
	if err := os.Remove(p.archivingPath()); err != nil {
		return fmt.Errorf("finish the archive: %w", err)
	}
	return journal.SyncDir(p.Dir)
}

func (p Project) moveRecords(dir string) error {
	entries, err := os.ReadDir(p.Dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if from := filepath.Join(p.Dir, entry.Name()); p.isRunRecord(from) {
			if err := os.Rename(from, filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return errors.Join(os.RemoveAll(p.AdditionsDir()), journal.SyncDir(dir), journal.SyncDir(p.Dir))
}

// isRunRecord goes by the start of the name, to take in the rotated feed and
// the torn lines that were set aside.
func (p Project) isRunRecord(path string) bool {
	records := []string{p.ThreadPath(), p.JournalPath(), p.FeedPath(), p.StatePath(), p.SessionsPath(), p.ChecksDir(), p.LanesDir(), p.BoardDir(), p.ResultsDir(), p.RestorePath(), p.worktreeRecordPath()}
	return slices.ContainsFunc(records, func(record string) bool {
		return strings.HasPrefix(path, strings.TrimSuffix(record, filepath.Ext(record)))
	})
}

// goalToArchive is the goal that the run pursued, which is the confirmed one:
// goal.md may hold the next goal already.
func (p Project) goalToArchive() (string, error) {
	if confirmed, err := p.Confirmed(); !errors.Is(err, ErrUnconfirmed) {
		return confirmed[GoalFile], err
	}
	goal, err := p.readText(GoalFile)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return goal, err
}

func (p Project) archiveGoal(dir string) error {
	if exists(filepath.Join(dir, GoalFile)) {
		return nil
	}
	goal, err := p.goalToArchive()
	if err != nil {
		return err
	}
	return journal.WriteFile(filepath.Join(dir, GoalFile), []byte(goal), ownerFilePerm)
}

func (p Project) archiveMemory(dir string) error {
	return p.changeMemory(func(m *memory) error {
		if err := keepMemory(dir, []byte(m.whole())); err != nil {
			return err
		}
		// This is the one change to a file that git holds, and no run is going.
		if HasEntries(m.gitsText) {
			if err := p.write(memoryFile, withoutEntries(m.gitsText)); err != nil {
				return err
			}
		}
		*m = memory{text: withoutEntries(m.text), inGit: m.inGit, textChanged: true, editsChanged: true}
		return nil
	})
}

// keepMemory never replaces a copy: between an interrupted archive and its
// end, the user may have written new entries in the file.
func keepMemory(dir string, text []byte) error {
	for n, name := 2, memoryFile; ; n, name = n+1, fmt.Sprintf("memory-%d.md", n) {
		kept, err := os.ReadFile(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			return journal.WriteFile(filepath.Join(dir, name), text, ownerFilePerm)
		}
		if err != nil || !entryItem.Match(text) || bytes.Equal(kept, text) {
			return err
		}
	}
}
