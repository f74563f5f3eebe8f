package gitdir

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"autodev/sidecar/internal/alarm"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

const (
	lockPatience = 5 * time.Second
	lockRetry    = 25 * time.Millisecond

	// Both are narrowed by the user's umask, as in git.
	filePermissions   = 0o666
	folderPermissions = 0o777
)

// LockedError names a lock of git's that someone else would not let go.
type LockedError struct{ Path string }

func (e *LockedError) Error() string {
	return fmt.Sprintf("%s is still there after %s; let the git command that holds it finish, or delete the file if none is running", e.Path, lockPatience)
}

// Lock is git's way to replace a file: create FILE.lock, fill it, rename it.
type Lock struct {
	Target, Path string
	claim        string   // another name of the file, which proves whose it is; may be ""
	file         *os.File // nil once committed or released
}

// StuckLock returns the *LockedError that Lock would, without the wait.
func (l Layout) StuckLock(target string) error {
	l.reclaim(target)
	if info, err := os.Lstat(target + ".lock"); err == nil && time.Since(info.ModTime()) > lockPatience {
		return &LockedError{Path: target + ".lock"}
	}
	return nil
}

// Lock locks a file. It waits for a lock that is held, and clears one that a dead AutoDev left.
func (l Layout) Lock(ctx context.Context, target string) (*Lock, error) {
	for deadline := time.Now().Add(lockPatience); time.Now().Before(deadline); {
		held, err := l.tryLock(target)
		if err == nil {
			return held, nil
		}
		// `git gc` removes empty folders of refs, so the new one may be gone already.
		if !errors.Is(err, fs.ErrExist) && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		l.reclaim(target)
		if err := alarm.Sleep(ctx, lockRetry); err != nil {
			return nil, err
		}
	}
	return nil, &LockedError{Path: target + ".lock"}
}

// ReclaimRefs removes the locks of refs that a dead AutoDev left. It may never
// want them again, and the user's next commit would fail on them.
func (l Layout) ReclaimRefs() {
	targets := []string{l.RefPath("", "HEAD"), l.PackedRefsPath()}
	_ = filepath.WalkDir(filepath.Join(l.CommonDir, "refs"), func(path string, _ fs.DirEntry, _ error) error {
		if target, isLock := strings.CutSuffix(path, ".lock"); isLock {
			targets = append(targets, target)
		}
		return nil
	})
	l.reclaim(targets...)
}

func (l Layout) tryLock(target string) (*Lock, error) {
	if err := l.Sharing.MakeFolder(filepath.Dir(target)); err != nil {
		return nil, err
	}
	held, err := l.createLock(target)
	if err != nil {
		return nil, err
	}
	if err := l.Sharing.Apply(held.Path); err != nil {
		held.Release()
		return nil, err
	}
	return held, nil
}

func createPlainLock(target string) (*Lock, error) {
	file, err := Create(target+".lock", os.O_EXCL)
	if err != nil {
		return nil, err
	}
	return &Lock{Target: target, Path: file.Name(), file: file}, nil
}

// Create opens a file for writing, with one more flag. It does not wait at a FIFO.
func Create(path string, flag int) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NONBLOCK|flag, filePermissions)
}

// Fill durably writes the new content.
func (l *Lock) Fill(content []byte) error {
	if _, err := l.file.Write(content); err != nil {
		return err
	}
	return l.file.Sync()
}

// Commit replaces the target with what Fill wrote.
func (l *Lock) Commit() error {
	if err := l.rename(); err != nil {
		return err
	}
	l.dropClaim()
	// `git gc` may have packed the ref and removed its folder already.
	return disk.UnlessAbsent(journal.SyncDir(filepath.Dir(l.Target)))
}

// Replace is Fill, then Commit.
func (l *Lock) Replace(content []byte) error {
	if err := l.Fill(content); err != nil {
		return err
	}
	return l.Commit()
}

// Release gives up the lock, unless it was committed. Should that fail, the
// next to want the lock reports it.
func (l *Lock) Release() {
	if l.file != nil {
		l.remove()
		l.dropClaim()
	}
}

func (l *Lock) dropClaim() {
	if l.claim != "" {
		_ = os.Remove(l.claim)
	}
	_ = l.file.Close() // Fill has synced all that matters
	l.file = nil
}

// ReplaceFile replaces a file in one step, without its lock, which the caller may be holding.
func (l Layout) ReplaceFile(path string, content []byte) error {
	file, err := Create(path+".new", os.O_TRUNC)
	if err != nil {
		return err
	}
	next := &Lock{Target: path, Path: file.Name(), file: file}
	defer next.Release()
	if err := l.Sharing.Apply(next.Path); err != nil {
		return err
	}
	return next.Replace(content)
}
