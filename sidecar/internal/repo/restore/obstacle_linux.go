package restore

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"
)

func checkAttributes(name string) error {
	switch own := attributes(name); {
	case own&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return errors.New("it is a mount point")
	case (own|attributes(filepath.Dir(name)))&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0:
		return errLocked
	}
	return nil
}

func attributes(name string) uint64 {
	var stat unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, 0, &stat) // an old kernel tells of none
	return stat.Attributes
}
