package disk

import (
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// manyFiles is how many syncs cost more than waiting for what other programs have written too.
const manyFiles = 500

// BulkSync returns a function that makes all that was written to dir's file system durable.
// It is nil where syncing each of count files is quicker, or is the only way that is sure.
func BulkSync(dir string, count int) func() error {
	var system unix.Statfs_t
	if count < manyFiles || unix.Statfs(dir, &system) != nil {
		return nil
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, unix.TMPFS_MAGIC:
	default:
		return nil // FUSE, for one, does not pass it on.
	}
	// It is opened before the writes, as only the failures that follow are reported to it.
	opened, err := os.Open(dir)
	if err != nil {
		return nil
	}
	return func() error {
		defer opened.Close()
		if err := unix.Syncfs(int(opened.Fd())); err != nil {
			return &fs.PathError{Op: "sync", Path: dir, Err: err}
		}
		return nil
	}
}
