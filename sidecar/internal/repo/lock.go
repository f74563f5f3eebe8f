package repo

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"autodev/sidecar/internal/journal"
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

// StuckLock returns the *LockedError that Baseline would, without the wait. It
// clears a lock that a dead AutoDev left, as Baseline would.
func (r *Repo) StuckLock() error {
	if !r.writesToGit() {
		return nil
	}
	r.reclaim(r.indexPath())
	path := r.indexPath() + ".lock"
	if info, err := os.Lstat(path); err == nil && time.Since(info.ModTime()) > lockPatience {
		return &LockedError{Path: path}
	}
	return nil
}

// lock is git's way to replace a file: create FILE.lock, fill it, rename it.
type lock struct {
	target, path string
	claim        string   // another name of the file, which proves whose it is; may be ""
	file         *os.File // nil once committed or released
}

func (l layout) acquire(ctx context.Context, target string) (*lock, error) {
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
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(lockRetry):
		}
	}
	return nil, &LockedError{Path: target + ".lock"}
}

// reclaimRefs removes the locks of refs that a dead AutoDev left. It may never
// want them again, and the user's next commit would fail on them.
func (l layout) reclaimRefs() {
	targets := []string{l.refPath("", headRef), l.packedRefsPath()}
	_ = filepath.WalkDir(filepath.Join(l.commonDir, "refs"), func(path string, _ fs.DirEntry, _ error) error {
		if target, isLock := strings.CutSuffix(path, ".lock"); isLock {
			targets = append(targets, target)
		}
		return nil
	})
	l.reclaim(targets...)
}

func (l layout) tryLock(target string) (*lock, error) {
	if err := l.sharing.makeFolder(filepath.Dir(target)); err != nil {
		return nil, err
	}
	held, err := l.createLock(target)
	if err != nil {
		return nil, err
	}
	if err := l.sharing.apply(held.path); err != nil {
		held.release()
		return nil, err
	}
	return held, nil
}

func createPlainLock(target string) (*lock, error) {
	file, err := createNew(target + ".lock")
	if err != nil {
		return nil, err
	}
	return &lock{target: target, path: file.Name(), file: file}, nil
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, filePermissions)
}

func (l *lock) fill(content []byte) error {
	if _, err := l.file.Write(content); err != nil {
		return err
	}
	return l.file.Sync()
}

// commit replaces the target with what fill wrote.
func (l *lock) commit() error {
	if err := l.rename(); err != nil {
		return err
	}
	l.dropClaim()
	// `git gc` may have packed the ref and removed its folder already.
	return unlessAbsent(journal.SyncDir(filepath.Dir(l.target)))
}

// release gives up the lock, unless it was committed. Should that fail, the
// next to want the lock reports it.
func (l *lock) release() {
	if l.file != nil {
		l.remove()
		l.dropClaim()
	}
}

func (l *lock) dropClaim() {
	if l.claim != "" {
		_ = os.Remove(l.claim)
	}
	_ = l.file.Close() // fill has synced all that matters
	l.file = nil
}
