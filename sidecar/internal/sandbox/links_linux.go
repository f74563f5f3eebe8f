package sandbox

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// followLinks is filepath.EvalSymlinks. That makes a system call for each part of a path, and a
// launch has hundreds of paths. One call is enough for a path that has no link, or is not there.
func followLinks(path string) (string, error) {
	file, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	switch {
	case err == nil:
		return filepath.Clean(path), unix.Close(file)
	case errors.Is(err, unix.ENOENT):
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
