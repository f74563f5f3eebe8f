//go:build unix

package journal

import (
	"errors"
	"os"
	"syscall"
)

// SyncDir makes the names in dir durable, if its file system can: some shared
// and network ones cannot sync a folder.
func SyncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	if err = f.Sync(); errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		err = nil
	}
	return errors.Join(err, f.Close())
}
