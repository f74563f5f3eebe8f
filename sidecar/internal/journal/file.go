// Package journal keeps bytes safe on disk: append-only logs, atomic files, the
// inbox and the feed. It knows how records are framed, not what they mean.
package journal

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// WriteFile replaces the file at path. After a crash the file holds the old
// content or the new, and once WriteFile returns, the new.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	return WriteFileIf(path, data, perm, func() error { return nil })
}

// WriteFileIf is WriteFile, unless check fails. The slow part, the sync, comes
// before the check, so what it saw can change for microseconds only.
func WriteFileIf(path string, data []byte, perm fs.FileMode, check func() error) error {
	if err := replace(path, data, perm, func(temp *os.File) error { return errors.Join(temp.Sync(), check()) }); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// WriteCache is WriteFile without the syncs, for content that can be rebuilt.
func WriteCache(path string, data []byte) error {
	return replace(path, data, 0o600, func(*os.File) error { return nil })
}

func replace(path string, data []byte, perm fs.FileMode, sync func(*os.File) error) error {
	temp, err := os.CreateTemp(filepath.Dir(path), temporaryPattern(path))
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	err = errors.Join(err, temp.Chmod(perm), sync(temp), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

func temporaryPattern(path string) string { return "." + filepath.Base(path) + ".*.tmp" }

// RemoveTemporaries clears away what writers of path left when they died. The
// caller must be its only writer.
func RemoveTemporaries(path string) error {
	dir := filepath.Dir(path)
	names, err := fs.Glob(os.DirFS(dir), temporaryPattern(path))
	for _, name := range names {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	return err
}

// MkdirAll makes an owner-only folder, and its parents, so that they survive a power cut.
func MkdirAll(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(dir)
	if parent != dir {
		if err := MkdirAll(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(parent)
}
