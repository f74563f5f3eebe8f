package repo

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// Capture durably stores exactly these files and symlinks as a tree, ignored or
// not and of any size, with their raw bytes and real executable bits. Paths
// start at the project's folder. One that is absent, a folder or beyond a
// symlink is skipped. They go to the private store, as they may be secrets.
func (r *Repo) Capture(ctx context.Context, paths []string) (string, error) {
	if r.options.Store == "" {
		return "", r.noStoreError()
	}
	var files []*entry
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		if err := ctx.Err(); err != nil {
			return "", err
		}
		mode, hash, err := r.captureFile(name)
		if err != nil && !isAbsent(err) {
			return "", fmt.Errorf("save %q: %w", name, err)
		}
		if err == nil && mode != filemode.Empty {
			files = append(files, &entry{Entry: index.Entry{Name: name, Mode: mode, Hash: hash}})
		}
	}
	trees := newForest(r.private)
	tree, err := trees.save(trees.draftIndex("", files))
	if err != nil {
		return "", err
	}
	return tree.String(), r.private.flush()
}

func (r *Repo) captureFile(name string) (filemode.FileMode, plumbing.Hash, error) {
	if err := checkInside(name); err != nil {
		return filemode.Empty, plumbing.ZeroHash, err
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if stat, err := statPath(r.onDisk(r.prefix + dir)); err == nil && stat.mode != filemode.Dir {
			return filemode.Empty, plumbing.ZeroHash, nil
		}
	}
	file := r.onDisk(r.prefix + name)
	stat, err := statPath(file)
	if err != nil || !stat.isFile() && stat.mode != filemode.Symlink {
		return filemode.Empty, plumbing.ZeroHash, err
	}
	if stat.mode == filemode.Symlink {
		target, err := os.Readlink(file)
		if err != nil {
			return filemode.Empty, plumbing.ZeroHash, err
		}
		hash, err := r.private.put(plumbing.BlobObject, []byte(filepath.ToSlash(target)))
		return stat.mode, hash, failedWrite(err)
	}
	content, err := os.OpenFile(file, readFlags, 0)
	if err != nil {
		return filemode.Empty, plumbing.ZeroHash, err
	}
	defer content.Close()
	hash, err := r.private.write(plumbing.BlobObject, stat.size, content)
	return stat.mode, hash, failedWrite(err)
}

// failedWrite hides the cause's type, so that a store which has vanished is not
// taken for a file that is absent.
func failedWrite(err error) error {
	if isAbsent(err) {
		return fmt.Errorf("%s", err.Error())
	}
	return err
}

func checkInside(name string) error {
	if name == "." || path.Clean(name) != name || !filepath.IsLocal(filepath.FromSlash(name)) {
		return fmt.Errorf("%q is not a path inside the project's folder", name)
	}
	return nil
}
