package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	lockPatience = 5 * time.Second
	lockRetry    = 25 * time.Millisecond

	// As in git, the user's umask narrows these.
	filePermissions   = 0o666
	folderPermissions = 0o777
)

// LockedError names a lock of git's that someone else would not let go.
type LockedError struct{ Path string }

func (e *LockedError) Error() string {
	return fmt.Sprintf("%s is still there after %s; let the git command that holds it finish, or delete the file if none is running", e.Path, lockPatience)
}

// lock is git's way to replace a file: create FILE.lock, fill it, rename it.
type lock struct {
	target string
	file   *os.File // nil once committed or released
}

func acquire(ctx context.Context, target string) (*lock, error) {
	path := target + ".lock"
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); {
		if err := os.MkdirAll(filepath.Dir(path), folderPermissions); err != nil {
			return nil, err
		}
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, filePermissions)
		if err == nil {
			return &lock{target: target, file: file}, nil
		}
		// `git gc` removes empty folders of refs, so the new one may be gone already.
		if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
	return nil, &LockedError{Path: path}
}

func (l *lock) fill(content []byte) error {
	if _, err := l.file.Write(content); err != nil {
		return err
	}
	return l.file.Sync()
}

// commit replaces the target with what fill wrote.
func (l *lock) commit() error {
	if err := l.file.Close(); err != nil {
		return err
	}
	if err := os.Rename(l.file.Name(), l.target); err != nil {
		return err
	}
	l.file = nil
	return syncFolder(filepath.Dir(l.target))
}

// release gives up the lock, unless it was committed. Should that fail, the
// next to want the lock reports it.
func (l *lock) release() {
	if l.file != nil {
		_ = l.file.Close()
		_ = os.Remove(l.file.Name())
		l.file = nil
	}
}
