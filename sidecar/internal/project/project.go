// Package project finds a project, and reads and writes what the user typed in its
// .autodev/ folder.
//
// It starts no process and reads no log. What it finds in a repository is
// untrusted: no link there leads it out of the project.
package project

import (
	"fmt"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/repo/disk"
)

// Folder is the name of the user's folder in a project.
const Folder = ".autodev"

// EnvHome names the variable that replaces ~/.autodev.
const EnvHome = "AUTODEV_HOME"

// What Folder holds.
const (
	GoalFile        = "goal.md"
	ConfigFile      = "config.json"
	MemoryFile      = "memory.md"
	participantsDir = "participants"
)

// configPath is the config as messages name it.
const configPath = Folder + "/" + ConfigFile

// Project is one checkout and its folder on this machine.
type Project struct {
	// Root is the real path of the folder that holds, or will hold, .autodev/.
	Root string
	// Dir is its folder on this machine, <home>/<project>-<hash>.
	Dir string
}

// Home returns the absolute path of AutoDev's folder on this machine.
func Home() (string, error) {
	if home := os.Getenv(EnvHome); home != "" {
		return filepath.Abs(home)
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("no home folder (set %s to a folder for AutoDev's records): %w", EnvHome, err)
	}
	return filepath.Join(user, Folder), nil
}

// Find returns the project that dir is in: the nearest folder with a .autodev/
// inside the enclosing git work tree, else that work tree, else dir itself. A
// run's worktree leads back to its project. It creates nothing.
func Find(dir, home string) (Project, error) {
	start, err := disk.RealPath(dir)
	if err != nil {
		return Project{}, fmt.Errorf("cannot open the folder %s: %w", dir, cause(err))
	}
	if !isDir(start) {
		return Project{}, fmt.Errorf("%s is not a folder", dir)
	}
	if home, err = filepath.Abs(home); err != nil {
		return Project{}, fmt.Errorf("locate AutoDev's folder: %w", err)
	}
	root := findRoot(start, home)
	return Project{Root: root, Dir: folderFor(root, home)}, nil
}

func findRoot(start, home string) string {
	if root, found := ownerOfWorktree(start, home); found {
		return root
	}
	for dir := start; ; dir = filepath.Dir(dir) {
		folder := filepath.Join(dir, Folder)
		if isDir(folder) && !isMachineFolder(folder, home) || isWorkTreeTop(dir) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return start
		}
	}
}

// HomeInside is the path from Root to AutoDev's folder on this machine, if that is in the project.
func (p Project) HomeInside() (path string, inside bool) {
	path, err := filepath.Rel(p.Root, disk.RealPathOr(p.Home()))
	return path, err == nil && filepath.IsLocal(path)
}

// isWorkTreeTop passes over a .git folder with no HEAD, as git does. Sandboxes leave empty ones.
func isWorkTreeTop(dir string) bool {
	git := filepath.Join(dir, ".git")
	return disk.Exists(filepath.Join(git, "HEAD")) || disk.Exists(git) && !isDir(git)
}

// isMachineFolder is also true of ~/.autodev while AUTODEV_HOME points elsewhere.
func isMachineFolder(folder, home string) bool {
	user, err := os.UserHomeDir()
	return samePlace(folder, home) || err == nil && samePlace(folder, filepath.Join(user, Folder))
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func samePlace(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
