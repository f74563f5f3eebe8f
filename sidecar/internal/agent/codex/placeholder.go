package codex

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// guardedNames are what Codex keeps read-only in each writable folder. On Linux it does so
// for a missing one by mounting over an empty folder, a placeholder, while a command runs.
// Removing that folder breaks every sandbox that is using it. Codex counts the users of
// each, but only among sessions with the same TMPDIR, and it leaves them behind if it is ended.
var guardedNames = []string{".agents", ".aws", ".codex", ".git"}

const usesPlaceholders = runtime.GOOS == "linux"

// waivePlaceholders spares dir its placeholders: Codex does not guard a name that a rule
// makes writable, and does not mount a writable path that is missing.
// A name that has content stays read-only.
func waivePlaceholders(rules map[string]string, dir string) {
	if !usesPlaceholders {
		return
	}
	for _, name := range guardedNames {
		path := filepath.Join(dir, name)
		switch {
		case rules[path] != "":
		case !exists(path):
			rules[path] = write
		case isEmptyDir(path): // Another Codex's placeholder, which must not get its own.
			rules[path] = write
			waivePlaceholders(rules, path)
		}
	}
}

// holdPlaceholders marks as in use each folder in which rules will make Codex put placeholders.
// Once Codex is gone, release removes those that it left, from folders that no other turn holds.
func holdPlaceholders(ctx context.Context, rules map[string]string) (release func()) {
	litter := map[*flock.Flock][]string{}
	for dir, access := range rules {
		if !usesPlaceholders || access != write || !exists(dir) {
			continue
		}
		var guarded []string
		for _, name := range guardedNames {
			if path := filepath.Join(dir, name); rules[path] != write {
				guarded = append(guarded, path)
			}
		}
		if len(guarded) > 0 {
			lock := share(ctx, dir)
			litter[lock] = slices.DeleteFunc(guarded, exists) // One that exists already may be the user's.
		}
	}
	return func() {
		for lock, paths := range litter {
			_ = lock.Unlock()
			if alone, _ := lock.TryLock(); alone {
				removeEmptyDirs(paths)
				_ = lock.Unlock()
			}
		}
	}
}

// share locks the folder itself, which is all that runs with different homes have in common.
// A folder that cannot be locked is no reason to refuse a turn.
func share(ctx context.Context, dir string) *flock.Flock {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	_, _ = lock.TryRLockContext(ctx, 10*time.Millisecond)
	return lock
}

func removeEmptyDirs(paths []string) {
	for _, path := range paths {
		if isEmptyDir(path) {
			_ = os.Remove(path)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

func isEmptyDir(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	}
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}
