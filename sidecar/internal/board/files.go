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

// folder is where the keys of one of the board's folders are kept.
type folder struct{ dir string }

func (f Files) folder(name string) folder {
	dir := f.Dir
	for part := range strings.SplitSeq(name, "/") {
		dir = filepath.Join(dir, escape(part))
	}
	return folder{dir}
}

func (f Files) locate(key string) (folder, string) {
	parent, name := path.Split(key)
	return f.folder(parent), name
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

func (d folder) valuePath(name string) string { return filepath.Join(d.dir, escape(name)+valueSuffix) }

// liveDir holds the lock, the leases and the file that wakes watchers. Only it is watched, since
// on macOS a watch costs a descriptor for every file.
func (d folder) liveDir() string { return filepath.Join(d.dir, ".live") }

func (d folder) locked(ctx context.Context, do func() error) error {
	lock := flock.New(filepath.Join(d.liveDir(), "lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	return do()
}

// reading takes the lock too, so that it sees nothing before it is synced.
func (d folder) reading(ctx context.Context, do func() error) error {
	if _, err := os.Stat(d.liveDir()); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return d.locked(ctx, do)
}

func (d folder) writing(ctx context.Context, do func() error) error {
	if err := journal.MkdirAll(d.liveDir()); err != nil {
		return err
	}
	return d.locked(ctx, do)
}

// wakeWatchers is called before a change, so that watchers look even if the writer dies
// just after making it. They need the lock to look, so they cannot look too early.
func (d folder) wakeWatchers() error {
	return os.WriteFile(filepath.Join(d.liveDir(), "bell"), []byte{'\n'}, 0o600)
}

func (d folder) get(name string) ([]byte, error) {
	value, err := os.ReadFile(d.valuePath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return d.lease(name).Value, nil
	}
	return value, err
}

func (d folder) put(name string, value []byte) error {
	if err := errors.Join(d.wakeWatchers(), os.RemoveAll(d.leasePath(name))); err != nil {
		return err
	}
	if len(value) == 0 {
		return errors.Join(os.RemoveAll(d.valuePath(name)), journal.SyncDir(d.dir))
	}
	return journal.WriteFile(d.valuePath(name), value, 0o600)
}

// namesIn lists the keys that have a file with this suffix in dir.
func namesIn(dir, suffix string) ([]string, error) {
	files, err := os.ReadDir(dir)
	var names []string
	for _, file := range files {
		escaped, isKey := strings.CutSuffix(file.Name(), suffix)
		if name, err := url.PathUnescape(escaped); isKey && err == nil {
			names = append(names, name)
		}
	}
	return names, err
}

// Get implements Board.
func (f Files) Get(ctx context.Context, key string) (value []byte, err error) {
	if err := checkKey(key); err != nil {
		return nil, err
	}
	d, name := f.locate(key)
	err = d.reading(ctx, func() error {
		value, err = d.get(name)
		return err
	})
	return value, err
}

// List implements Board.
func (f Files) List(ctx context.Context, folder string) ([]Entry, error) {
	if err := checkKey(folder); err != nil {
		return nil, err
	}
	var entries []Entry
	d := f.folder(folder)
	err := d.reading(ctx, func() error {
		for name, held := range d.leases() {
			entries = append(entries, Entry{folder + "/" + name, held.Value})
		}
		names, err := namesIn(d.dir, valueSuffix)
		for _, name := range names {
			value, err := d.get(name)
			if err != nil {
				return err
			}
			entries = append(entries, Entry{folder + "/" + name, value})
		}
		return err
	})
	slices.SortFunc(entries, byKey)
	return entries, err
}

// Under implements Board.
func (f Files) Under(ctx context.Context, folder string) ([]Entry, error) {
	entries, err := f.List(ctx, folder)
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(f.folder(folder).dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		// No folder of keys has a dot in its name.
		if name, err := url.PathUnescape(file.Name()); err == nil && !strings.Contains(file.Name(), ".") {
			deeper, err := f.Under(ctx, folder+"/"+name)
			if err != nil {
				return nil, err
			}
			entries = append(entries, deeper...)
		}
	}
	slices.SortFunc(entries, byKey)
	return entries, nil
}

// Clear implements Board.
func (f Files) Clear(ctx context.Context, folder string) error {
	entries, err := f.Under(ctx, folder)
	for _, entry := range entries {
		_, failed := f.Swap(ctx, entry.Key, entry.Value, nil)
		err = errors.Join(err, failed)
	}
	return err
}

// Swap implements Board.
func (f Files) Swap(ctx context.Context, key string, old, value []byte) (swapped bool, err error) {
	if err := checkEntry(key, value); err != nil {
		return false, err
	}
	d, name := f.locate(key)
	err = d.writing(ctx, func() error {
		current, err := d.get(name)
		if err != nil || !bytes.Equal(current, old) {
			return err
		}
		swapped = true
		return d.put(name, value)
	})
	return swapped && err == nil, err
}

// Close implements Board. Nothing is held open between calls.
func (Files) Close() error { return nil }
