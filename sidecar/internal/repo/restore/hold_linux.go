package restore

import (
	"path"

	"golang.org/x/sys/unix"
)

// hold keeps a file in the cursor's folder from being freed until release. The rename that
// replaces it would otherwise wait for the disk, and so would every other on that file system.
func (c *cursor) hold(name string) (release func() error) {
	folder, err := c.descriptor()
	held := -1
	if err == nil {
		held, _ = unix.Openat(folder, path.Base(name), unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0) // it only saves time
	}
	if held < 0 {
		return func() error { return nil }
	}
	return func() error { return unix.Close(held) }
}
