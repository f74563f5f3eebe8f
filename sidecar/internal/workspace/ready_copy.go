package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// copiers is how many files are copied at once.
const copiers = 8

// files are files, links and folders to copy, by their slash-separated names.
type files map[string]file

type file struct {
	// top is the folder that its name starts from.
	top  string
	info fs.FileInfo
	// within names the dependency folder that it is, or is in.
	within string
	// output is true for what a tool writes.
	output bool
}

// isLoose is true of a file or a link that is in no dependency folder.
func (f file) isLoose() bool { return f.within == "" && !f.info.IsDir() }

// stamp changes when a file does. A copy has that of its original.
func stamp(info fs.FileInfo) string {
	if info.IsDir() {
		return "folder"
	}
	return fmt.Sprint(info.Mode(), info.Size(), info.ModTime().UnixNano())
}

// drop takes out a folder and all that is in it.
func (all files) drop(folder string) {
	maps.DeleteFunc(all, func(name string, _ file) bool { return name == folder || strings.HasPrefix(name, folder+"/") })
}

// dropTracked takes out whatever would be in the way of a tracked file.
func (all files) dropTracked(tracked []string) {
	for _, name := range tracked {
		for above := name; above != "."; above = path.Dir(above) {
			if f, ok := all[above]; ok && (above == name || f.within == above || !f.info.IsDir()) {
				all.drop(above)
			}
		}
	}
}

// prune deletes what does not belong in the dependency folders that top has already.
func (all files) prune(top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	visit := func(name string, entry fs.DirEntry, err error) error {
		if f, wanted := all[name]; err != nil || wanted && f.info.Mode().Type() == entry.Type() {
			return err
		}
		if err := root.RemoveAll(name); err != nil || !entry.IsDir() {
			return err
		}
		return fs.SkipDir
	}
	for name, f := range all {
		if f.within != name {
			continue
		}
		if info, missing := root.Lstat(name); missing == nil && info.IsDir() {
			err = errors.Join(err, fs.WalkDir(root.FS(), name, visit))
		} else if missing == nil {
			err = errors.Join(err, root.Remove(name))
		}
	}
	return err
}

// copyTo copies what top lacks, or has another version of. It writes through no link that leaves top.
func (all files) copyTo(ctx context.Context, top string) error {
	root, err := os.OpenRoot(top)
	if err != nil {
		return err
	}
	defer root.Close()
	group, copying := errgroup.WithContext(ctx)
	group.SetLimit(copiers)
	made := map[string]bool{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		f, folder := all[name], path.Dir(name)
		if f.info.IsDir() {
			folder = name
		}
		if !made[folder] {
			made[folder], err = true, root.MkdirAll(folder, all.folderMode(folder))
		}
		if err != nil || copying.Err() != nil {
			break
		}
		if !f.info.IsDir() {
			group.Go(func() error { return f.copyTo(top, name) })
		}
	}
	return errors.Join(err, group.Wait(), ctx.Err())
}

// folderMode keeps a private folder private, and makes a read-only one removable.
func (all files) folderMode(name string) fs.FileMode {
	if f, ok := all[name]; ok {
		return f.info.Mode().Perm() | 0o700
	}
	return 0o755
}

func (f file) copyTo(top, name string) error {
	from, to := filepath.Join(f.top, name), filepath.Join(top, name)
	if there, err := os.Lstat(to); err == nil {
		if from == to || stamp(there) == stamp(f.info) {
			return nil
		}
		if err := os.RemoveAll(to); err != nil {
			return err
		}
	}
	var err error
	switch move := (relocation{f.top, top}); {
	case f.info.Mode().Type() == fs.ModeSymlink:
		err = move.link(name)
	case mayNamePaths(name, f):
		err = move.text(name, f.info.Mode().Perm())
	default:
		err = cloneFile(from, to, f.info.Mode().Perm())
	}
	if err == nil && f.info.Mode().IsRegular() {
		err = os.Chtimes(to, time.Time{}, f.info.ModTime())
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil // the user is at work in their checkout
	}
	return err
}

// copyFile shares the original's blocks on Linux, where the file system can: io.Copy uses copy_file_range.
func copyFile(from, to string, perm fs.FileMode) error {
	original, err := os.Open(from)
	if err != nil {
		return err
	}
	defer original.Close()
	clone, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(clone, original)
	return errors.Join(err, clone.Chmod(perm), clone.Close())
}
