package restore

import (
	"errors"

	"golang.org/x/sys/unix"
)

func checkAttributes(name string) error {
	var stat unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, name, unix.AT_SYMLINK_NOFOLLOW, 0, &stat) // an old kernel tells of none
	switch {
	case stat.Attributes&(unix.STATX_ATTR_IMMUTABLE|unix.STATX_ATTR_APPEND) != 0:
		return errLocked
	case stat.Attributes&unix.STATX_ATTR_MOUNT_ROOT != 0:
		return errors.New("it is a mount point")
	}
	return nil
}
