package runs

import (
	"errors"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
)

// CopiesDir holds the scratch copies of the run and its lanes, as THREAD/PURPOSE/copy.
func (r Run) CopiesDir() string { return r.WorktreePath(Worktree{Name: r.own("copies")}) }

// CopyPath is the scratch copy that the run keeps for a purpose. The folder above it is the copy's alone.
func (r Run) CopyPath(purpose string) string { return filepath.Join(r.ownCopies(), purpose, copyName) }

const copyName = "copy"

func (r Run) ownCopies() string {
	if r.parentDir != "" {
		return filepath.Join(r.CopiesDir(), "lane-"+r.Name())
	}
	return filepath.Join(r.CopiesDir(), "run")
}

// CopyThatHolds gives the CopyPath that a real path lies in, if any.
func (r Run) CopyThatHolds(path string) (string, bool) {
	inside, found := strings.CutPrefix(path, r.CopiesDir()+string(filepath.Separator))
	names := strings.Split(inside, string(filepath.Separator))
	if !found || len(names) < 3 {
		return "", false
	}
	return filepath.Join(r.CopiesDir(), names[0], names[1], copyName), true
}

// RemoveCopies deletes a lane's scratch copies, or a run's with those of its lanes.
func (r Run) RemoveCopies() error {
	dir := r.CopiesDir()
	if r.parentDir != "" {
		dir = r.ownCopies()
	}
	return errors.Join(journal.RemoveAll(dir), journal.RemoveAll(r.CopyCachesDir(dir)))
}

// CopyCachesDir holds the caches that the scratch copy at a path cannot share.
func (r Run) CopyCachesDir(path string) string {
	return filepath.Join(r.JudgesCachesDir(), "copies", strings.TrimPrefix(path, r.CopiesDir()))
}
