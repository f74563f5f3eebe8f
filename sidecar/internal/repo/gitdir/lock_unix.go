//go:build unix

package gitdir

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"autodev/sidecar/internal/repo/disk"
)

// A lock of AutoDev's is a second name for a claim: a file that its holder keeps
// flocked. The kernel drops the flock when the holder dies, so a lock that is the
// same file as a free claim is provably one that AutoDev abandoned.
const claimPrefix = "autodev-claim-"

func (l Layout) createLock(target string) (*Lock, error) {
	held := &Lock{Target: target, Path: target + ".lock", claim: filepath.Join(l.CommonDir, claimPrefix+rand.Text())}
	var err error
	if held.file, err = Create(held.claim, os.O_EXCL); err != nil {
		return nil, err
	}
	if err = unix.Flock(int(held.file.Fd()), unix.LOCK_EX); err == nil {
		err = os.Link(held.claim, held.Path)
	}
	if err == nil {
		return held, nil
	}
	held.dropClaim()
	if errors.Is(err, fs.ErrExist) || errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return createPlainLock(target) // the file system has no hard links or no flock
}

// reclaim removes those locks of targets that a dead AutoDev left, and its spent
// claims. What it cannot remove is reported by whoever wants the lock next.
func (l Layout) reclaim(targets ...string) {
	for _, file := range disk.Names(l.CommonDir) {
		if strings.HasPrefix(file, claimPrefix) {
			reclaimFrom(filepath.Join(l.CommonDir, file), targets)
		}
	}
}

func reclaimFrom(claim string, targets []string) {
	file, err := os.OpenFile(claim, os.O_RDWR, 0)
	if err != nil {
		return
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return
	}
	for _, target := range targets {
		if held, err := os.Lstat(target + ".lock"); err == nil && os.SameFile(info, held) {
			_ = os.Remove(target + ".lock")
		}
	}
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) == nil && stat.Nlink == 1 {
		_ = os.Remove(claim)
	}
}

// rename keeps the file open, and so claimed, until it is no longer a lock.
func (l *Lock) rename() error { return os.Rename(l.Path, l.Target) }

func (l *Lock) remove() { _ = os.Remove(l.Path) }
