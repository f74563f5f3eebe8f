package refs

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/disk"
)

func (f files) List(ctx context.Context, folder, prefix string) (map[string]string, error) {
	// Loose refs are read first: `git pack-refs` deletes them only once they are packed.
	loose, err := disk.FilesUnder(f.RefPath("", folder))
	if err != nil {
		return nil, err
	}
	hashes := map[string]string{}
	for _, name := range loose {
		if !strings.HasPrefix(name, prefix) || CheckName(name) != nil {
			continue
		}
		// One that names no commit is listed with "", unless it has just been deleted.
		if found, err := f.readRef(folder + name); err != nil || found.commit != "" || disk.Exists(f.RefPath("", folder+name)) {
			hashes[name] = found.commit
		}
	}
	packed, err := disk.ReadText(f.PackedRefsPath())
	if err != nil {
		return nil, err
	}
	for line := range strings.SplitSeq(packed, "\n") {
		hash, name, ours := strings.Cut(line, " "+folder)
		if _, isLoose := hashes[name]; ours && strings.HasPrefix(name, prefix) && !isLoose {
			hashes[name] = hash
		}
	}
	return hashes, ctx.Err()
}

// Delete holds the lock of packed-refs throughout, as git does, so that no ref
// is packed while it is being deleted.
func (f files) Delete(ctx context.Context, names []string) error {
	packedLock, err := f.Lock(ctx, f.PackedRefsPath())
	if err != nil {
		return err
	}
	defer packedLock.Release()
	if err := f.dropPacked(names); err != nil {
		return err
	}
	for _, name := range names {
		if err := f.dropLoose(ctx, Own+name); err != nil {
			return err
		}
	}
	return nil
}

func (f files) dropPacked(names []string) error {
	packed, err := disk.ReadText(f.PackedRefsPath())
	if err != nil {
		return err
	}
	names = slices.Sorted(slices.Values(names))
	var kept strings.Builder
	dropping := false
	for line := range strings.Lines(packed) {
		if line[0] != '^' { // such a line belongs to the ref before it
			_, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "+Own)
			_, dropping = slices.BinarySearch(names, name)
		}
		if !dropping {
			kept.WriteString(line)
		}
	}
	if kept.Len() == len(packed) {
		return nil
	}
	return f.ReplaceFile(f.PackedRefsPath(), []byte(kept.String()))
}

func (f files) dropLoose(ctx context.Context, name string) error {
	path := f.RefPath("", name)
	if stat, err := disk.Lstat(path); err != nil || !stat.IsFile() {
		return disk.UnlessAbsent(err)
	}
	held, err := f.Lock(ctx, path)
	if err != nil {
		return err
	}
	err = disk.RemoveDurably(path)
	held.Release()
	// An empty folder would be in the way of a ref of its name.
	for dir := filepath.Dir(path); dir != f.RefPath("", "refs") && os.Remove(dir) == nil; {
		dir = filepath.Dir(dir)
	}
	return err
}
