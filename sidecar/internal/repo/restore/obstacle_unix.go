//go:build unix

package restore

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

var errLocked = errors.New("it is marked immutable or append-only")

func mayChangeFolder(dir string) error { return unix.Access(dir, unix.R_OK|unix.W_OK|unix.X_OK) }

// mayReplaceIn knows what stops the rename of a file even in a folder that can be changed.
func mayReplaceIn(dir string) func(name string) error {
	var folder unix.Stat_t
	fault, me := unix.Stat(dir, &folder), os.Geteuid()
	if fault == nil && errors.Is(checkAttributes(dir), errLocked) {
		fault = errLocked
	}
	return func(name string) error {
		if fault != nil {
			return fault
		}
		if folder.Mode&unix.S_ISVTX != 0 && me != 0 && me != int(folder.Uid) {
			var file unix.Stat_t
			if err := unix.Lstat(name, &file); err != nil {
				return err
			} else if me != int(file.Uid) {
				return errors.New("it is another user's, in a folder with the sticky bit")
			}
		}
		return checkAttributes(name)
	}
}
