package project

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identityOf pairs a folder's inode with its time of birth, since inodes are used again.
func identityOf(dir string) string {
	var stat unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, dir, 0, unix.STATX_INO|unix.STATX_BTIME, &stat) != nil || stat.Mask&unix.STATX_BTIME == 0 {
		return ""
	}
	return fmt.Sprintf("%d-%d-%d", stat.Ino, stat.Btime.Sec, stat.Btime.Nsec)
}
