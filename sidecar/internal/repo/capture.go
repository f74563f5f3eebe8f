package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/index"
	"autodev/sidecar/internal/repo/objects"
)

// Capture durably stores exactly these files and symlinks as a tree, ignored or
// not and of any size, with their raw bytes and real executable bits. Paths
// start at the project's folder. One that is absent, a folder or beyond a
// symlink is skipped. They go to the private store, as they may be secrets.
func (r *Repo) Capture(ctx context.Context, paths []string) (string, error) {
	tree, err := r.storePrivately(ctx, paths, r.captureFile)
	return tree.String(), err
}

// storePrivately makes a tree of what store adds for each path. The empty mode means nothing.
func (r *Repo) storePrivately(ctx context.Context, paths []string, store func(*objects.Batch, string) (filemode.FileMode, plumbing.Hash, error)) (tree plumbing.Hash, err error) {
	if r.options.Store == "" {
		return tree, r.noStoreError()
	}
	var files []*index.Entry
	written := r.private.NewBatch()
	for _, name := range slices.Compact(slices.Sorted(slices.Values(paths))) {
		mode, hash, err := store(written, name)
		if disk.IsAbsent(err) && !errors.Is(err, objects.ErrWrite) {
			continue
		} else if err = cmp.Or(err, ctx.Err()); err != nil {
			return tree, written.Finish(fmt.Errorf("save %q: %w", name, err))
		} else if mode != filemode.Empty {
			files = append(files, index.NewEntry(name, mode, hash))
		}
	}
	if err := written.Finish(nil); err != nil {
		return tree, err
	}
	trees := r.private.Trees()
	if tree, err = trees.Save(trees.DraftIndex("", files)); err != nil {
		return tree, err
	}
	return tree, r.private.Flush()
}

func (r *Repo) captureFile(to *objects.Batch, name string) (mode filemode.FileMode, hash plumbing.Hash, err error) {
	if err := checkInside(name); err != nil {
		return mode, hash, err
	}
	for dir := range disk.Parents(name) {
		if stat, err := disk.Lstat(r.dir.OnDisk(r.dir.Prefix + dir)); err == nil && stat.Mode != filemode.Dir {
			return mode, hash, nil
		}
	}
	file := r.dir.OnDisk(r.dir.Prefix + name)
	stat, err := disk.Lstat(file)
	if err != nil || !stat.IsFile() && stat.Mode != filemode.Symlink {
		return mode, hash, err
	}
	if stat.Mode == filemode.Symlink {
		hash, _, err = to.PutFile(file, stat)
		return stat.Mode, hash, err
	}
	content, err := os.OpenFile(file, disk.ReadFlags, 0)
	if err != nil {
		return mode, hash, err
	}
	defer content.Close()
	// It is written even if git has it, as `git gc` may prune that copy.
	hash, err = to.Write(plumbing.BlobObject, stat.Size, content)
	return stat.Mode, hash, err
}

func checkInside(name string) error {
	if name == "." || path.Clean(name) != name || !filepath.IsLocal(filepath.FromSlash(name)) {
		return fmt.Errorf("%q is not a path inside the project's folder", name)
	}
	return nil
}
