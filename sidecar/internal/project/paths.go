package project

import (
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
)

// Home is AutoDev's folder on this machine.
func (p Project) Home() string { return filepath.Dir(p.Dir) }

// MakeDir creates the project's folder on this machine, for its owner only.
func (p Project) MakeDir() error { return journal.MkdirAll(p.Dir) }

// GoalPath is the goal as the user edits it.
func (p Project) GoalPath() string { return p.UserPath(GoalFile) }

// ReplacedGoalPath is where a goal is kept once WriteGoal has replaced it.
func (p Project) ReplacedGoalPath(goal string) string {
	return filepath.Join(p.Dir, "goals", Files{GoalFile: strings.TrimSpace(goal)}.Digest()[:12]+".md")
}

// MemoryPath is the memory that the user and the participants share.
func (p Project) MemoryPath() string { return p.UserPath(MemoryFile) }

// MemoryCopyDir holds a copy of the memory and nothing else, as agents may read it.
func (p Project) MemoryCopyDir() string { return filepath.Join(p.Dir, "memory") }

// UserPath is the file in .autodev/ that has this slash-separated name.
func (p Project) UserPath(name string) string {
	return filepath.Join(p.Root, Folder, filepath.FromSlash(name))
}
