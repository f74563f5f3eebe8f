package project

import (
	"os"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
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

// UserPath is the file in .autodev/ that has this slash-separated name.
func (p Project) UserPath(name string) string {
	return filepath.Join(p.Root, Folder, filepath.FromSlash(name))
}

// ExpandHome reads a leading ~, which no shell has seen in a file or after --dir=.
func ExpandHome(dir string) string {
	if rest, ok := strings.CutPrefix(filepath.ToSlash(dir)+"/", "~/"); ok {
		if user, err := os.UserHomeDir(); err == nil {
			return filepath.Join(user, rest)
		}
	}
	return dir
}

// RepoDir is the folder of a repository as the config's repos names it; Root for none.
func (p Project) RepoDir(repo string) string {
	return disk.RelativeTo(p.Root, ExpandHome(repo))
}

// GuestPath is where a worker checks out a run that another machine began.
func GuestPath(home, run string) string { return filepath.Join(home, "worker", run) }
