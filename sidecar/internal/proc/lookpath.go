package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	for _, folder := range filepath.SplitList(searchPath(env)) {
		if filepath.IsAbs(folder) {
			if path, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
				return path, nil
			}
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}

func searchPath(env []string) string {
	if env == nil {
		return os.Getenv("PATH")
	}
	// The last value wins, as it does in exec.
	for _, variable := range slices.Backward(env) {
		if key, value, _ := strings.Cut(variable, "="); sameVariable(key, "PATH") {
			return value
		}
	}
	return ""
}
