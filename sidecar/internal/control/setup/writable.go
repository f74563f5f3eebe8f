package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/sidecar/internal/control"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
)

// vetHome says why the run's records, or the accounts' leases, could not be stored.
func vetHome(run *control.Run) error {
	for _, dir := range []string{run.Project.Home(), run.Dir, run.Machine().Dir()} {
		if err := tryWriting(dir); err != nil {
			return fmt.Errorf("AutoDev %w, where it keeps its records; make that folder writable, or set %s to another", err, project.EnvHome)
		}
	}
	return nil
}

// vetGitDirs says why neither a baseline nor an agent's commit could be made.
func vetGitDirs(checkout *repo.Repo) error {
	for _, dir := range checkout.GitDirs() {
		for _, part := range []string{"", "objects", "refs/heads"} {
			if err := tryWriting(filepath.Join(dir, part)); err != nil {
				return fmt.Errorf("git %w, so nothing can be committed; make that folder writable", err)
			}
		}
	}
	return nil
}

// tryWriting makes and removes a file in dir, or in the nearest folder above it that exists.
func tryWriting(dir string) error {
	// Git takes no file with this ending for a ref.
	file, err := os.CreateTemp(dir, "autodev-*.lock")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return tryWriting(parent)
	} else if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write in %s (%w)", dir, failed.Err)
	} else if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
