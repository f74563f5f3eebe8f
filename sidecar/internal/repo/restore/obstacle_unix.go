//go:build unix

package restore

import (
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

var errLocked = errors.New("it is marked immutable or append-only")

func mayChangeFolder(dir string) error { return unix.Access(dir, unix.R_OK|unix.W_OK|unix.X_OK) }

// mayReplace knows what stops a rename even in a folder that can be changed.
func mayReplace(name string) error {
	var file, dir unix.Stat_t
	if err := errors.Join(unix.Lstat(name, &file), unix.Stat(filepath.Dir(name), &dir)); err != nil {
		return err
	}
	if me := os.Geteuid(); dir.Mode&unix.S_ISVTX != 0 && me != 0 && me != int(file.Uid) && me != int(dir.Uid) {
		return errors.New("it is another user's, in a folder with the sticky bit")
	}
	return checkAttributes(name)
}
