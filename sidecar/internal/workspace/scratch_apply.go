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

// applier writes the items of an inventory that have no stamp. It follows no link
// in the copy, and writes to no file that exists: that could be a hard link to any other.
type applier struct {
	*copying
	workers *errgroup.Group
}

func (m *copying) apply(ctx context.Context, top *item) error {
	workers, working := errgroup.WithContext(ctx)
	workers.SetLimit(copiers)
	a := applier{m, workers}
	if err := makeFolder(m.Path, top); err != nil {
		return err
	}
	workers.Go(func() error { return a.folder(working, top, "") })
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

// folder is done with its own items before it goes into one, as two names can be one file where case is ignored.
func (a applier) folder(ctx context.Context, it *item, name string) error {
	if err := errors.Join(ctx.Err(), a.ownItems(ctx, it, name)); err != nil {
		return err
	}
	for i := range it.Items {
		if inner := &it.Items[i]; inner.Mode.IsDir() && inner.lacks(func(*item) bool { return true }) {
			descend := func() error { return a.folder(ctx, inner, nameIn(name, inner.Name)) }
			if !a.workers.TryGo(descend) {
				if err := descend(); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (a applier) ownItems(ctx context.Context, it *item, name string) error {
	dir, err := disk.OpenFolder(filepath.Join(a.Path, name))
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
		} else if err = a.write(ctx, inner, nameIn(name, inner.Name)); err == nil {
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

func (a applier) write(ctx context.Context, it *item, name string) error {
	path := filepath.Join(a.Path, name)
	if err := journal.RemoveAll(path); err != nil {
		return err
	}
	if it.From == fromCheckout {
		original, listed := a.local[name]
		if !listed { // its folder is unchanged
			info, err := os.Lstat(filepath.Join(a.top, name))
			if original = (file{top: a.top, info: info}); err != nil {
				return disk.UnlessAbsent(err)
			}
		}
		return original.copyTo(a.Path, name)
	}
	blob, err := a.Repo.OpenBlob(ctx, it.Version)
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
