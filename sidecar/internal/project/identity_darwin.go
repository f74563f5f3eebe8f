package project

import (
	"fmt"

	"golang.org/x/sys/unix"
)

// identityOf pairs a folder's inode with its time of birth, since inodes are used again.
func identityOf(dir string) string {
	var stat unix.Stat_t
	if unix.Stat(dir, &stat) != nil {
		return ""
	}
	return fmt.Sprintf("%d-%d", stat.Ino, stat.Btim.Nano())
}
