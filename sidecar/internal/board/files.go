package board

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"autodev/sidecar/internal/journal"
)

// Files is the board of one machine: a file for each key, under Dir. Reading
// it makes nothing.
type Files struct{ Dir string }

const valueSuffix = ".value"

// folder is the directory that holds the keys of one of the board's folders.
type folder string

func (f Files) folder(name string) folder {
	dir := f.Dir
	for part := range strings.SplitSeq(name, "/") {
		dir = filepath.Join(dir, escape(part))
	}
	return folder(dir)
}

func (f Files) locate(key string) (d folder, file string) {
	parent, name := path.Split(key)
	d = f.folder(parent)
	return d, d.path(escape(name) + valueSuffix)
}

// escape gives names that every file system keeps apart, whatever their case.
func escape(name string) string {
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '-' || c == '_' {
			escaped.WriteByte(c)
		} else {
			fmt.Fprintf(&escaped, "%%%02x", c)
		}
	}
	return escaped.String()
}

// liveDir holds a folder's lock, and the file that wakes its watchers. Only it is watched, since
// on macOS a watch costs a descriptor for every file.
const liveDir = ".live"

func (d folder) path(name string) string { return filepath.Join(string(d), name) }

// lock is taken by readers too, so that they see nothing before it is synced. A folder that has never been written has none.
func (d folder) lock(ctx context.Context) (*flock.Flock, error) {
	lock := flock.New(filepath.Join(d.path(liveDir), "lock"))
	_, err := lock.TryLockContext(ctx, time.Millisecond)
	return lock, err
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Get implements Board.
func (f Files) Get(ctx context.Context, key string) ([]byte, error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	d, file := f.locate(key)
	lock, err := d.lock(ctx)
	if err != nil {
		return nil, unlessAbsent(err)
	}
	defer lock.Close()
	value, err := os.ReadFile(file)
	return value, unlessAbsent(err)
}

// List implements Board.
func (f Files) List(ctx context.Context, folder string) (entries []Entry, err error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	d := f.folder(folder)
	lock, err := d.lock(ctx)
	if unlessAbsent(err) != nil {
		return nil, err
	}
	defer lock.Close()
	files, err := os.ReadDir(string(d))
	for _, file := range files {
		escaped, isKey := strings.CutSuffix(file.Name(), valueSuffix)
		switch name, err := url.PathUnescape(escaped); {
		case err != nil || strings.Contains(escaped, "."): // escape leaves no dot in a name
		case file.IsDir():
			deeper, err := f.List(ctx, folder+"/"+name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, deeper...)
		case isKey && lock.Locked():
			value, err := os.ReadFile(d.path(file.Name()))
			if err != nil {
				return nil, err
			}
			entries = append(entries, Entry{folder + "/" + name, value})
		}
	}
	slices.SortFunc(entries, byKey)
	return entries, unlessAbsent(err)
}

// Swap implements Board.
func (f Files) Swap(ctx context.Context, key string, old, value []byte) (bool, error) {
	if err := checkEntry(key, value); err != nil {
		return false, err
	}
	d, file := f.locate(key)
	if err := journal.MkdirAll(d.path(liveDir)); err != nil {
		return false, err
	}
	lock, err := d.lock(ctx)
	if err != nil {
		return false, err
	}
	defer lock.Close()
	current, err := os.ReadFile(file)
	if err = unlessAbsent(err); err != nil || !bytes.Equal(current, old) {
		return false, err
	}
	err = d.put(file, value)
	return err == nil, err
}

// put wakes the watchers first, so that they look even if the writer dies just after
// its change. They need the lock to look, so they cannot look too early.
func (d folder) put(file string, value []byte) error {
	if err := os.WriteFile(filepath.Join(d.path(liveDir), "bell"), []byte{'\n'}, 0o600); err != nil {
		return err
	}
	if len(value) == 0 {
		return errors.Join(os.RemoveAll(file), journal.SyncDir(string(d)))
	}
	return journal.WriteFile(file, value, 0o600)
}

// Watch implements Board.
func (f Files) Watch(ctx context.Context, folder string) (<-chan struct{}, error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	return journal.Watch(ctx, f.folder(folder).path(liveDir))
}

// Close implements Board. Nothing is held open between calls.
func (Files) Close() error { return nil }
