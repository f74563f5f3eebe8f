package workspace

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// cloneFile shares the original's blocks, if both are on one APFS volume.
func cloneFile(from, to string, perm fs.FileMode) error {
	if unix.Clonefile(from, to, 0) == nil {
		return nil
	}
	return copyFile(from, to, perm)
}
