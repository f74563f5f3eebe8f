package project

import (
	"os"
	"path/filepath"
	"strings"
)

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
	if dir := ExpandHome(repo); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(p.Root, repo)
}

// GuestPath is where a worker checks out a run that another machine began.
func GuestPath(home, run string) string { return filepath.Join(home, "worker", run) }
