package restore

import (
	"cmp"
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
	"autodev/sidecar/internal/repo/disk"
)

const (
	// stagingFolder holds the new files until each is renamed into place. It is
	// in the project to be on the same file system, and hides itself from git.
	stagingFolder = ".autodev-restore"
	stagedFiles   = stagingFolder + "/new"
	// stagers is how many files are written at once; most wait for a sync.
	stagers = 8
	// releasers is how many replaced files are freed at once.
	releasers = 16
)

// stagedName gives each stager a folder, as the system lets only one at a time add to it.
func stagedName(i int) string {
	return stagedFiles + "/" + strconv.Itoa(i%stagers) + "/" + strconv.Itoa(i)
}

func (w *writer) stage(ctx context.Context) error {
	if err := w.unstage(); err != nil { // a kill may have left one
		return err
	}
	if err := errors.Join(
		w.root.Mkdir(stagingFolder, 0o700),
		w.root.WriteFile(stagingFolder+"/.gitignore", []byte("*\n"), 0o600),
		w.root.Mkdir(stagedFiles, 0o700),
	); err != nil {
		return err
	}
	w.reach()
	syncAll := disk.BulkSync(filepath.Join(w.root.Name(), stagingFolder), len(w.plan.steps))
	w.bulk = syncAll != nil
	staging, ctx := errgroup.WithContext(ctx)
	for first := range min(stagers, len(w.plan.steps)) {
		staging.Go(func() error {
			if err := w.root.Mkdir(path.Dir(stagedName(first)), 0o700); err != nil {
				return err
			}
			into, buffer := &cursor{root: w.root}, make([]byte, 32<<10)
			defer into.close()
			for i := first; i < len(w.plan.steps) && ctx.Err() == nil; i += stagers {
				s := w.plan.steps[i]
				if err := w.create(ctx, into, stagedName(i), s.After, buffer, !w.bulk); err != nil {
					return fmt.Errorf("write %q: %w", s.Path, err)
				}
			}
			return ctx.Err()
		})
	}
	err := staging.Wait()
	if syncAll != nil {
		err = errors.Join(err, syncAll())
	}
	return err
}

// unstage removes the ignore file last.
func (w *writer) unstage() error {
	if info, err := w.root.Lstat(stagingFolder); err == nil && !info.IsDir() {
		return fmt.Errorf("a restore needs the name %s for a folder of its own; move that file away", stagingFolder)
	}
	return errors.Join(w.root.RemoveAll(stagedFiles), w.root.RemoveAll(stagingFolder))
}

// create makes a new file, symlink or folder. The buffer may be nil.
func (w *writer) create(ctx context.Context, at *cursor, name string, s state, buffer []byte, synced bool) error {
	if s.Kind == absent {
		return nil
	}
	if err := at.enter(name); err != nil {
		return err
	}
	name = path.Base(name)
	if s.Kind == folder {
		if err := at.open.Mkdir(name, s.Perm.Perm()); err != nil || s.Masked {
			return err
		}
		return at.open.Chmod(name, s.Perm)
	}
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
		return at.open.Symlink(filepath.FromSlash(string(target)), name)
	}
	created, err := at.open.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, s.Perm.Perm())
	if err != nil {
		return err
	}
	if _, err = io.CopyBuffer(struct{ io.Writer }{created}, blob, buffer); err == nil && !s.Masked {
		err = created.Chmod(s.Perm)
	}
	if err == nil && synced {
		err = created.Sync()
	}
	return errors.Join(err, created.Close())
}

// clear removes what goes, each folder after what it held. A folder is removed only when empty.
func (w *writer) clear() error {
	at := &cursor{root: w.root}
	defer at.close()
	for _, s := range slices.Backward(w.plan.steps) {
		if !s.clears() {
			continue
		}
		w.reach()
		if err := w.checkUnchanged(at, string(s.Path), s.Before); err != nil {
			return err
		}
		if err := at.open.Remove(path.Base(string(s.Path))); err != nil {
			return err
		}
	}
	return nil
}

// place renames what is staged, so that no file is ever half written.
func (w *writer) place() error {
	at := &cursor{root: w.root}
	defer at.close()
	var from [stagers]*cursor
	for i := range from {
		from[i] = &cursor{root: w.root}
		defer from[i].close()
	}
	var freeing errgroup.Group
	freeing.SetLimit(releasers)
	defer func() { _ = freeing.Wait() }() // nothing was written through them
	for i, s := range w.plan.steps {
		if s.After.Kind == absent {
			continue
		}
		if s.clears() {
			s.Before = state{}
		}
		w.reach()
		name, staged := string(s.Path), from[i%stagers]
		if err := cmp.Or(staged.enter(stagedName(i)), w.checkUnchanged(at, name, s.Before)); err != nil {
			return err
		}
		var release func() error
		if w.bulk && s.Before.Kind == file {
			release = at.hold(name)
		}
		err := staged.move(stagedName(i), at, name)
		if release != nil {
			freeing.Go(release)
		}
		// Nothing can be renamed across a mount, nor a read-only folder into another folder.
		if errors.Is(err, syscall.EXDEV) || s.After.Kind == folder && errors.Is(err, fs.ErrPermission) {
			err = w.placeFromBeside(at, name, s.After)
		}
		if err != nil {
			return err
		}
	}
	w.reach()
	return nil
}

func (w *writer) placeFromBeside(at *cursor, name string, s state) error {
	beside := path.Join(path.Dir(name), stagingFolder+".tmp")
	_ = w.root.Remove(beside) // a kill may have left one; if it stays, create says so
	if err := w.create(context.Background(), at, beside, s, nil, true); err != nil {
		return errors.Join(err, w.root.Remove(beside))
	}
	return w.root.Rename(beside, name)
}

// checkUnchanged makes sure that a path still holds what was saved, and that no
// symlink has come to lead to it. It leaves the cursor in the path's folder.
func (w *writer) checkUnchanged(at *cursor, name string, saved state) error {
	now, err := at.lstat(name)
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
	// This makes the rest quick. Another file system may be mounted among them, so each is synced all the same.
	if syncAll := disk.BulkSync(w.root.Name(), len(changed)); syncAll != nil {
		if err := syncAll(); err != nil {
			return err
		}
	}
	var syncs errgroup.Group
	syncs.SetLimit(stagers)
	for dir := range changed {
		syncs.Go(func() error { return journal.SyncDir(filepath.Join(w.root.Name(), dir)) })
	}
	return syncs.Wait()
}
