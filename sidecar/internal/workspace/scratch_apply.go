package workspace

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing/filemode"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

// apply writes the items of an inventory that have no stamp. It follows no link
// in the copy, and writes to no file that exists: that could be a hard link to any other.
func (m *copying) apply(ctx context.Context, top *item) error {
	if err := makeFolder(m.Path, top); err != nil {
		return err
	}
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(copiers)
	workers.Go(func() error { return m.applyBelow(working, workers, top, "") })
	if err := workers.Wait(); err != nil {
		return err
	}
	return awaitTick(ctx, m.Path)
}

func makeFolder(path string, it *item) error {
	if it.Stamp != (copyStamp{}) {
		return nil
	}
	if stat, _ := disk.Lstat(path); stat.Mode == filemode.Dir {
		return os.Chmod(path, it.Mode.Perm())
	}
	return errors.Join(journal.RemoveAll(path), os.Mkdir(path, it.Mode.Perm()))
}

// applyBelow is done with a folder's own items before it goes into one, as two names can be one file where case is ignored.
func (m *copying) applyBelow(ctx context.Context, workers *errgroup.Group, it *item, name string) error {
	err := errors.Join(ctx.Err(), m.applyIn(ctx, it, name))
	for i := 0; err == nil && i < len(it.Items); i++ {
		if inner := &it.Items[i]; inner.Mode.IsDir() && inner.lacks(func(*item) bool { return true }) {
			descend := func() error { return m.applyBelow(ctx, workers, inner, nameIn(name, inner.Name)) }
			if !workers.TryGo(descend) {
				err = descend()
			}
		}
	}
	return err
}

func (m *copying) applyIn(ctx context.Context, it *item, name string) error {
	dir, err := disk.OpenFolder(filepath.Join(m.Path, name))
	if err != nil {
		return err
	}
	defer dir.Close()
	changed := it.Stamp == copyStamp{}
	if changed {
		if err := removeStrays(dir.Path, it); err != nil {
			return err
		}
	}
	for i := range it.Items {
		inner := &it.Items[i]
		if inner.Stamp != (copyStamp{}) {
			continue
		}
		if changed = true; inner.Mode.IsDir() {
			err = makeFolder(filepath.Join(dir.Path, inner.Name), inner)
		} else if err = m.write(ctx, inner, nameIn(name, inner.Name)); err == nil {
			stat, _ := dir.Stat(inner.Name) // the original may have just gone
			inner.Stamp = stampOf(stat)
		}
		if err != nil {
			return err
		}
	}
	if !changed {
		return nil
	}
	stat, err := dir.Stat(".")
	it.Stamp = stampOf(stat)
	return err
}

func removeStrays(dir string, it *item) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if it.find(entry.Name()).Name == "" {
			err = errors.Join(err, journal.RemoveAll(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

func (m *copying) write(ctx context.Context, it *item, name string) error {
	path := filepath.Join(m.Path, name)
	if err := journal.RemoveAll(path); err != nil {
		return err
	}
	if it.From == fromCheckout {
		original, listed := m.local[name]
		if !listed { // its folder is unchanged
			info, err := os.Lstat(filepath.Join(m.top, name))
			if original = (file{top: m.top, info: info}); err != nil {
				return disk.UnlessAbsent(err)
			}
		}
		return original.copyTo(m.Path, name)
	}
	blob, err := m.Repo.OpenBlob(ctx, it.Version)
	if err != nil {
		return err
	}
	defer blob.Close()
	if it.Mode&fs.ModeSymlink != 0 {
		target, err := io.ReadAll(blob)
		return errors.Join(err, os.Symlink(string(target), path))
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, it.Mode.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(file, blob)
	return errors.Join(err, file.Close())
}
