package proc

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// LookPath returns the absolute path of the program that name means in dir and
// env (nil for the caller's). A name with a slash resolves against dir. Relative
// folders on PATH are passed over, so a repository cannot stand in for a
// program. For a missing one the error matches exec.ErrNotFound or fs.ErrNotExist.
func LookPath(name, dir string, env []string) (string, error) {
	if filepath.IsAbs(name) {
		return exec.LookPath(name)
	}
	if strings.Contains(filepath.ToSlash(name), "/") {
		path, err := filepath.Abs(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		return exec.LookPath(path)
	}
	for _, folder := range filepath.SplitList(Getenv(env, "PATH")) {
		if filepath.IsAbs(folder) {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
