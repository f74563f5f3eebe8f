package project

import (
	"path/filepath"

	"autodev/sidecar/internal/journal"
)

const (
	worktreesDir = "worktrees"
	// ownerFile, among the worktrees, leads back to the project.
	ownerFile = "project.json"
)

// WorktreesDir holds the worktrees of the project's runs, archived ones too.
func (p Project) WorktreesDir() string { return filepath.Join(p.Dir, worktreesDir) }

// MakeWorktreesDir creates it, with the way back to the project.
func (p Project) MakeWorktreesDir() error {
	if err := journal.MkdirAll(p.WorktreesDir()); err != nil {
		return err
	}
	return journal.Store(filepath.Join(p.WorktreesDir(), ownerFile), p.Root)
}

// ownerOfWorktree is the Root of the project whose worktree dir is in, if it is in one.
func ownerOfWorktree(dir, home string) (root string, found bool) {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if filepath.Base(dir) == worktreesDir && samePlace(filepath.Dir(filepath.Dir(dir)), home) {
			root, err := journal.Load[string](filepath.Join(dir, ownerFile))
			return root, err == nil
		}
	}
	return "", false
}
