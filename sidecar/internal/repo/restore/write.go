package restore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/journal"
)

const (
	// stagingFolder holds the new files until each is renamed into place. It is
	// in the project to be on the same file system, and hides itself from git.
	stagingFolder = ".autodev-restore"
	// stagers is how many files are written at once; most wait for a sync.
	stagers = 8
)

func stagedName(i int) string { return stagingFolder + "/new/" + strconv.Itoa(i) }

func (w *writer) stage(ctx context.Context) error {
	if err := w.unstage(); err != nil { // a kill may have left one
		return err
	}
	if err := errors.Join(
		w.root.Mkdir(stagingFolder, 0o700),
		w.root.WriteFile(stagingFolder+"/.gitignore", []byte("*\n"), 0o600),
		w.root.Mkdir(path.Dir(stagedName(0)), 0o700),
	); err != nil {
		return err
	}
	w.reach()
	staging, ctx := errgroup.WithContext(ctx)
	staging.SetLimit(stagers)
	for i, s := range w.plan.steps {
		staging.Go(func() error {
			if err := w.create(ctx, stagedName(i), s.After); err != nil {
				return fmt.Errorf("write %q: %w", s.Path, err)
			}
			return ctx.Err()
		})
	}
	return staging.Wait()
}

// unstage removes the ignore file last.
func (w *writer) unstage() error {
	if info, err := w.root.Lstat(stagingFolder); err == nil && !info.IsDir() {
		return fmt.Errorf("a restore needs the name %s for a folder of its own; move that file away", stagingFolder)
	}
	return errors.Join(w.root.RemoveAll(path.Dir(stagedName(0))), w.root.RemoveAll(stagingFolder))
}

// create makes a new file, symlink or folder, whole and synced.
func (w *writer) create(ctx context.Context, name string, s state) (err error) {
	switch {
	case s.Kind == folder:
		err = w.root.Mkdir(name, s.Perm.Perm())
	case s.hasBytes():
		err = w.createFromBlob(ctx, name, s)
	default:
		return nil
	}
	if err != nil || s.Masked || s.Kind == symlink {
		return err
	}
	return w.root.Chmod(name, s.Perm)
}

func (w *writer) createFromBlob(ctx context.Context, name string, s state) error {
	blob, err := w.Repo.OpenBlob(ctx, s.Hash)
	if err != nil {
		return err
	}
	defer blob.Close()
	if s.Kind == symlink {
		target, err := io.ReadAll(blob)
		if err != nil {
			return err
		}
		return w.root.Symlink(filepath.FromSlash(string(target)), name)
	}
	created, err := w.root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.Perm.Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(created, blob)
	return errors.Join(err, created.Sync(), created.Close())
}

// clear removes what goes, each folder after what it held. A folder is removed only when empty.
func (w *writer) clear() error {
	for _, s := range slices.Backward(w.plan.steps) {
		if !s.clears() {
			continue
		}
		w.reach()
		if err := w.checkUnchanged(string(s.Path), s.Before); err != nil {
			return err
		}
		if err := w.root.Remove(string(s.Path)); err != nil {
			return err
		}
	}
	return nil
}

// place renames what is staged, so that no file is ever half written.
func (w *writer) place() error {
	for i, s := range w.plan.steps {
		if s.After.Kind == absent {
			continue
		}
		if s.clears() {
			s.Before = state{}
		}
		w.reach()
		name := string(s.Path)
		if err := w.checkUnchanged(name, s.Before); err != nil {
			return err
		}
		err := w.root.Rename(stagedName(i), name)
		// Nothing can be renamed across a mount, nor a read-only folder into another folder.
		if errors.Is(err, syscall.EXDEV) || s.After.Kind == folder && errors.Is(err, fs.ErrPermission) {
			err = w.placeFromBeside(name, s.After)
		}
		if err != nil {
			return err
		}
	}
	w.reach()
	return nil
}

func (w *writer) placeFromBeside(name string, s state) error {
	beside := path.Join(path.Dir(name), stagingFolder+".tmp")
	_ = w.root.Remove(beside) // a kill may have left one; if it stays, create says so
	if err := w.create(context.Background(), beside, s); err != nil {
		return errors.Join(err, w.root.Remove(beside))
	}
	return w.root.Rename(beside, name)
}

// checkUnchanged makes sure that a path still holds what was saved, and that no
// symlink has come to lead to it.
func (w *writer) checkUnchanged(name string, saved state) error {
	for dir := range parents(name) {
		if info, err := w.root.Lstat(dir); err != nil || !info.IsDir() {
			return changedError(dir)
		}
	}
	now, err := w.root.Lstat(name)
	switch then := w.plan.seen.infos[name]; {
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return err
	case saved.Kind == absent && now == nil:
	case saved.Kind == absent || now == nil || now.Mode() != then.Mode():
		return changedError(name)
	case saved.hasBytes() && (now.Size() != then.Size() || !now.ModTime().Equal(then.ModTime()) || !os.SameFile(now, then)):
		return changedError(name)
	}
	return nil
}

func changedError(name string) error {
	return fmt.Errorf("%q changed during the restore; stop what writes to it, and try again", name)
}

// syncFolders makes the changes survive a power cut, in the folders that remain.
func (w *writer) syncFolders() error {
	changed := map[string]bool{}
	for _, s := range w.plan.steps {
		changed[path.Dir(string(s.Path))] = true
	}
	for _, s := range w.plan.steps {
		if s.After.Kind != folder {
			delete(changed, string(s.Path))
		}
	}
	for dir := range changed {
		if err := journal.SyncDir(filepath.Join(w.root.Name(), dir)); err != nil {
			return err
		}
	}
	return nil
}
