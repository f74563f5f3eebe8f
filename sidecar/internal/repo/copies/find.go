package copies

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/generated"
)

// Limits bound what is copied.
type Limits struct {
	FileBytes, AllBytes int64
	// Paths counts files, links and folders.
	Paths int
	// WrittenBytes is how much one process copies before it gives up on large files that keep changing.
	WrittenBytes int64
}

// DefaultLimits are those in docs/reference/git.md.
func DefaultLimits() Limits {
	return Limits{FileBytes: 200 << 20, AllBytes: 500 << 20, Paths: 10_000, WrittenBytes: 5 << 30}
}

const whyUnreadable = "cannot be read"

// found is a file, link or folder to copy. top is the ignored or left-out path that it is, or lies in.
type found struct {
	path, top string
	stat      disk.Stat
}

// Uncopied names what is past the limits. It reads no file, and writes nothing.
func (k *Keeper) Uncopied(ctx context.Context, tops []string) ([]protocol.LeftOut, error) {
	k.choose(ctx, tops)
	return k.Skipped(), ctx.Err()
}

// Skipped names what the last Copy could not copy, sorted by path.
func (k *Keeper) Skipped() (all []protocol.LeftOut) {
	for _, name := range slices.Sorted(maps.Keys(k.skipped)) {
		all = append(all, protocol.LeftOut{Path: name, Why: k.skipped[name]})
	}
	return all
}

// choose picks what fits the limits, smallest first, so that no data set crowds out a .env.
func (k *Keeper) choose(ctx context.Context, tops []string) (chosen []found) {
	k.skipped = map[string]string{}
	all := k.withinCount(ctx, tops)
	slices.SortStableFunc(all, func(a, b found) int { return cmp.Compare(a.bytes(), b.bytes()) })
	room := k.Limits.AllBytes
	for _, f := range all {
		switch {
		case f.bytes() > k.Limits.FileBytes:
			k.skipped[f.path] = fmt.Sprintf("is larger than %d MB", k.Limits.FileBytes>>20)
		case f.bytes() > room:
			k.skipped[f.top] = fmt.Sprintf("does not all fit in the %d MB for copies", k.Limits.AllBytes>>20)
		default:
			chosen, room = append(chosen, f), room-f.bytes()
		}
	}
	return chosen
}

func (f found) bytes() int64 {
	if f.stat.Mode == filemode.Dir {
		return 0
	}
	return f.stat.Size
}

// withinCount takes each top whole or not at all. It counts by names alone, which is quick.
func (k *Keeper) withinCount(ctx context.Context, tops []string) (all []found) {
	type listed struct {
		found
		paths []string
	}
	var lists []listed
	tooMany := fmt.Sprintf("would take the copies past %d files", k.Limits.Paths)
	for _, top := range tops {
		if generated.ByName(top) || isOwn(top) {
			continue
		}
		stat, err := disk.Lstat(k.onDisk(top))
		switch l := (listed{found{top, top, stat}, []string{top}}); {
		case err != nil || ctx.Err() != nil:
		case stat.Mode != filemode.Dir:
			lists = append(lists, l)
		case k.crowded[top] == stat:
			k.skipped[top] = tooMany
		default:
			l.paths = k.list(nil, top)
			lists = append(lists, l)
		}
	}
	slices.SortFunc(lists, func(a, b listed) int {
		return cmp.Or(cmp.Compare(len(a.paths), len(b.paths)), cmp.Compare(strings.Count(a.top, "/"), strings.Count(b.top, "/")), strings.Compare(a.top, b.top))
	})
	room := k.Limits.Paths
	for _, l := range lists {
		if room -= len(l.paths); room < 0 {
			if k.crowded == nil {
				k.crowded = map[string]disk.Stat{}
			}
			k.skipped[l.top], k.crowded[l.top] = tooMany, l.stat
			continue
		}
		for _, name := range l.paths {
			if stat, err := disk.Lstat(k.onDisk(name)); err == nil && stat.Mode != filemode.Empty {
				all = append(all, found{name, l.top, stat})
			}
		}
	}
	return all
}

// isOwn is true of git's and AutoDev's files, which no restore writes.
func isOwn(name string) bool {
	first, _, _ := strings.Cut(name, "/")
	return first == ".autodev" || first == ".autodev-restore" || strings.EqualFold(path.Base(name), ".git")
}

// list appends a folder and all that it holds, and stops soon after the limit.
// Inside a user's folder, a name such as "out" or "vendor" proves nothing, so those are copied.
func (k *Keeper) list(paths []string, dir string) []string {
	if name := path.Base(dir); name == "node_modules" || name == "__pycache__" || k.holdsStore(dir) {
		return paths
	}
	entries, err := readSome(k.onDisk(dir), k.Limits.Paths)
	if err != nil {
		if !disk.IsAbsent(err) {
			k.skipped[dir] = whyUnreadable
		}
		return paths
	}
	// A .git that is a file marks a worktree, such as other tools make.
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return generated.IsMark(e.Name()) || e.Name() == ".git" && !e.IsDir() }) {
		return paths
	}
	paths = append(paths, dir)
	for _, entry := range entries {
		switch name := dir + "/" + entry.Name(); {
		case len(paths) > k.Limits.Paths:
			return paths
		case isOwn(name):
		case entry.IsDir():
			paths = k.list(paths, name)
		default:
			paths = append(paths, name)
		}
	}
	return paths
}

// holdsStore keeps the copies from being copied, where AutoDev's home is inside the project.
func (k *Keeper) holdsStore(dir string) bool {
	return strings.HasPrefix(k.Dir, k.onDisk(dir)+string(filepath.Separator))
}

// readSome reads no more of a huge folder than shows that it is past the limit.
func readSome(dir string, limit int) ([]os.DirEntry, error) {
	opened, err := os.OpenFile(dir, disk.ReadFlags, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	entries, err := opened.ReadDir(limit + 1)
	if errors.Is(err, io.EOF) { // it is empty
		err = nil
	}
	return entries, err
}

func (k *Keeper) onDisk(name string) string { return filepath.Join(k.Root, filepath.FromSlash(name)) }
