package journal

import (
	"fmt"
	"io"
	"path/filepath"

	"github.com/gofrs/flock"
)

// Lock waits until no other process or goroutine holds the lock file at path, and takes it.
// The lock is released by Close, or by the death of this process.
func Lock(path string) (io.Closer, error) {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	lock := flock.New(path)
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock %s: %w", path, err)
	}
	return lock, nil
}
