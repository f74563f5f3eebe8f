package sandbox

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/proc"
)

const recordPattern = "launch-*.json"

// remains is what must be cleared up after a launch. It is stored first, in case its owner is killed.
type remains struct {
	Owner   protocol.Process
	Folders []string
	// Missing lists the protected paths that did not exist, with no link in them.
	Missing []string
	// Programs lists those in each protected folder that the mechanism cannot keep from being written.
	Programs map[string][]string

	record string
	warn   func(format string, args ...any)
}

func (r *remains) store(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, recordPattern)
	if err != nil {
		return err
	}
	r.record = file.Name()
	return errors.Join(json.NewEncoder(file).Encode(r), file.Close())
}

// Recover clears up after the launches with this Policy.Temp whose owner has died.
func Recover(dir string) {
	names, _ := fs.Glob(os.DirFS(dir), recordPattern) // The pattern is sound.
	for _, name := range names {
		r := remains{record: filepath.Join(dir, name)}
		if text, err := os.ReadFile(r.record); err == nil && json.Unmarshal(text, &r) == nil && !proc.Alive(r.Owner) {
			r.clear()
		}
	}
}

func (r *remains) clear() {
	appeared := slices.Clone(r.Missing)
	for dir, known := range r.Programs {
		appeared = append(appeared, slices.DeleteFunc(programsIn(dir), func(path string) bool { return slices.Contains(known, path) })...)
	}
	for _, path := range appeared {
		if _, err := os.Lstat(path); err == nil && r.record != "" {
			r.setAside(firstLink(path))
		}
	}
	for _, path := range append(r.Folders, r.record) {
		_ = journal.RemoveAll(path) // There is nobody left to tell.
	}
}

// setAside deletes nothing, as it may have been the user who made the file.
func (r *remains) setAside(path string) {
	suffix := ".set-aside-" + rand.Text()[:6]
	to := filepath.Join(filepath.Dir(r.record), filepath.Base(path)+suffix)
	err := os.Rename(path, to)
	if errors.Is(err, fs.ErrPermission) { // The process has locked the folder.
		_ = os.Chmod(filepath.Dir(path), 0o700)
	}
	if err != nil { // The record may be on another disk.
		to = path + suffix
		err = os.Rename(path, to)
	}
	if err != nil {
		r.tell("%q appeared while the sandbox protected it, and is still there: %v", path, err)
	} else {
		r.tell("%q appeared while the sandbox protected it, and was set aside as %q. If it is yours, move it back.", path, to)
	}
}

func (r *remains) tell(format string, args ...any) {
	if r.warn != nil {
		r.warn(format, args...)
	} else {
		slog.Warn(fmt.Sprintf(format, args...))
	}
}

// firstLink is path, or the first folder in it that is now a link: what that leads to is not the process's.
func firstLink(path string) string {
	if dir := filepath.Dir(path); Resolve(dir) != dir {
		return firstLink(dir)
	}
	return path
}

// programsIn lists the files in a folder that can be run, as git's hooks can.
func programsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // A file has none.
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
