// Package copies keeps private copies of the ignored and left-out files that no
// build can make again. It writes only to the private store, and knows no run.
package copies

import (
	"bytes"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/objects"
)

const (
	// smallBytes is a size that is cheap to copy, or to read again after a restart.
	smallBytes = 1 << 20
	// openCost is how many bytes could be read in the time that it takes to open a file.
	openCost = 4 << 10
	// readAttempts is how often a file that changes while it is read is tried.
	readAttempts = 3
)

// Keeper copies from one project's folder, and remembers what it has read. It is not safe for concurrent use.
type Keeper struct {
	// Root is the project's folder, and Dir that of Store. Both are real paths.
	Root, Dir string
	Store     *objects.Store
	Limits    Limits

	// known and trees are what the last copy holds, and top is its tree.
	known map[string]version
	trees map[plumbing.Hash]bool
	top   plumbing.Hash
	// crowded holds the folders with too many files, which are counted again only once their stat changes.
	crowded map[string]disk.Stat
	// skipped says why a path has no copy.
	skipped       map[string]string
	read, written int64
}

// version is a path as it was last copied. Stat is zero if a later write might not alter it.
type version struct {
	Stat disk.Stat
	File
}

// Copy durably stores the files at or under tops, and returns their tree, or "" if
// there are none. It opens only the files whose stat has changed.
func (k *Keeper) Copy(ctx context.Context, tops []string) (string, error) {
	started := time.Now().UnixNano()
	chosen := k.choose(ctx, tops)
	if len(chosen) == 0 {
		return "", ctx.Err()
	}
	if k.top.IsZero() || !k.Store.Has(k.top) { // a prune may have taken it
		k.known, k.trees = k.readCache(), nil
	}
	batch := k.Store.NewBatch()
	now, err := k.copyAll(ctx, batch, k.withParents(chosen), started)
	trees := map[plumbing.Hash]bool{}
	var top plumbing.Hash
	if err == nil {
		top, err = k.storeFolder(batch, byFolder(now), ".", trees)
	}
	if err = batch.Finish(err); err == nil {
		err = k.Store.Flush()
	}
	if err != nil {
		return "", fmt.Errorf("copy the ignored files: %w", err)
	}
	k.known, k.trees, k.top = now, trees, top
	k.writeCache()
	return top.String(), nil
}

// withParents adds the folders above the tops, for their permissions.
func (k *Keeper) withParents(chosen []found) []found {
	seen := map[string]bool{".": true}
	for _, f := range chosen {
		for dir := path.Dir(f.top); !seen[dir]; dir = path.Dir(dir) {
			seen[dir] = true
			if stat, err := disk.Lstat(k.onDisk(dir)); err == nil {
				chosen = append(chosen, found{dir, dir, stat})
			}
		}
	}
	return chosen
}

func (k *Keeper) copyAll(ctx context.Context, batch *objects.Batch, chosen []found, started int64) (map[string]version, error) {
	now := make(map[string]version, len(chosen))
	for _, f := range chosen {
		if last := k.known[f.path]; last.Stat == f.stat {
			now[f.path] = last
			continue
		}
		if f.bytes() > smallBytes && k.written > k.Limits.WrittenBytes {
			k.skipped[f.path] = fmt.Sprintf("has changed after %d GB of copies were made", k.Limits.WrittenBytes>>30)
			continue
		}
		file, err := k.copySteadily(batch, f)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err == nil && f.stat.SettledBy(started):
			now[f.path] = version{f.stat, file}
		case err == nil:
			now[f.path] = version{File: file}
		case errors.Is(err, io.EOF):
			k.skipped[f.path] = "keeps changing while it is read"
		case errors.Is(err, objects.ErrWrite):
			return nil, err
		case !disk.IsAbsent(err):
			k.skipped[f.path] = whyUnreadable
		}
	}
	return now, nil
}

// copySteadily tries again if the file changed while it was read. The last try counts, however it went.
func (k *Keeper) copySteadily(batch *objects.Batch, f found) (file File, err error) {
	for range readAttempts {
		file, err = k.copyOne(batch, k.onDisk(f.path))
		after, _ := disk.Lstat(k.onDisk(f.path))
		if after == f.stat || after.Size > k.Limits.FileBytes {
			break
		}
		f.stat = after
	}
	return file, err
}

func (k *Keeper) copyOne(batch *objects.Batch, name string) (File, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return File{}, err
	}
	file, stat := File{Mode: info.Mode() & (fs.ModeType | permissions)}, disk.Stat{Size: info.Size()}
	switch {
	case info.IsDir():
		return file, nil
	case info.Mode().IsRegular():
		k.read += openCost + stat.Size
	case info.Mode()&fs.ModeSymlink != 0:
		stat.Mode = filemode.Symlink
	default:
		return file, fs.ErrNotExist // it has just become a pipe or the like
	}
	var isNew bool
	if file.Hash, isNew, err = batch.PutFile(name, stat); isNew {
		k.written += stat.Size
	}
	return file, err
}

func (k *Keeper) cachePath() string { return filepath.Join(k.Dir, "known-copies") }

// readCache is what an earlier process copied, and the store still has.
func (k *Keeper) readCache() (known map[string]version) {
	data, err := os.ReadFile(k.cachePath())
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&known) != nil {
		return nil
	}
	for name, v := range known {
		if v.Stat.Mode != filemode.Dir && !k.Store.Has(v.Hash) {
			delete(known, name)
		}
	}
	return known
}

// writeCache waits until the cache would spare a restart some work.
func (k *Keeper) writeCache() {
	var data bytes.Buffer
	if k.read > smallBytes && gob.NewEncoder(&data).Encode(k.known) == nil {
		k.read = 0
		_ = journal.WriteCache(k.cachePath(), data.Bytes()) // without it, the files are read again
	}
}
