package runs

import (
	"errors"
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

// CachesDir holds the build and package caches of all the project's confined processes.
func (r Run) CachesDir() string { return filepath.Join(r.Project.Dir, "caches") }

// ReviewersCachesDir is CachesDir for the participants that do not write.
func (r Run) ReviewersCachesDir() string { return filepath.Join(r.Project.Dir, "reviewers-caches") }

// JudgesCachesDir is CachesDir for proofs and those who write them. No participant or check can read it, nor any other run's judge.
func (r Run) JudgesCachesDir() string { return filepath.Join(r.Project.Dir, r.own("judges-caches")) }

// TaskCachesDir holds the caches that a swarm's tasks cannot share, until the run is archived.
func (r Run) TaskCachesDir() string { return filepath.Join(r.CachesDir(), r.own("tasks")) }

// ToolSettingsDir holds what confined tools read in place of the user's settings.
func (r Run) ToolSettingsDir() string { return filepath.Join(r.Project.Dir, "tool-settings") }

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
