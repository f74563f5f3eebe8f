package objects

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

const (
	// syncsAtOnce lets the disk serve many syncs with one flush of its cache.
	syncsAtOnce = 32
	// writebackTime is ample for a system to store, unasked, what was written.
	writebackTime = 2 * time.Minute
)

// Has reports whether an object need not be written. Packs are as last listed:
// missing a new one costs only a second copy.
func (s *Store) Has(hash plumbing.Hash) bool {
	if s.adopt(loosePath(s.target, hash)) {
		return true
	}
	if s.ownCopies {
		return false
	}
	for _, dir := range s.gitDirs {
		if dir != s.target && disk.Exists(loosePath(dir, hash)) {
			return true
		}
	}
	pack, _ := s.packWith(hash, disk.Exists)
	return pack != ""
}

// adopt makes a loose object as safe to rely on as one just written, if it is there.
func (s *Store) adopt(path string) bool {
	stat, err := disk.Lstat(path)
	if err != nil || stat.Size == 0 { // what a power cut leaves of one that git wrote
		return false
	}
	now := time.Now()
	if now.Sub(time.Unix(0, stat.Modified)) > writebackTime {
		// A fresh time keeps `git gc` from pruning it.
		return os.Chtimes(path, now, now) == nil
	}
	// Git does not sync the objects of a commit.
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsynced[path] = disk.SyncFile
	s.nameIsUnsynced(path)
	return true
}

// nameIsUnsynced needs s.mu.
func (s *Store) nameIsUnsynced(path string) {
	s.unsynced[s.target], s.unsynced[filepath.Dir(path)] = journal.SyncDir, journal.SyncDir
}

// Put stores an object unless it is there already. Its name is durable after Flush.
func (s *Store) Put(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error) {
	b := s.NewBatch()
	hash, err := b.Put(kind, content)
	return hash, b.Finish(err)
}

// ErrWrite marks a failure to write, so that it is not taken for a fault of the file being stored.
var ErrWrite = errors.New("cannot store a git object")

func storeError(dir string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w in %s: %w", ErrWrite, dir, err)
}

func (s *Store) name(temporary string, hash plumbing.Hash) error {
	path := loosePath(s.target, hash)
	if s.adopt(path) {
		return os.Remove(temporary)
	}
	if err := s.sharing.Apply(temporary); err != nil {
		return err
	}
	err := os.Rename(temporary, path)
	// The folder is made on demand, and `git gc` removes it whenever it is empty.
	for attempt := 0; disk.IsAbsent(err) && attempt < 3; attempt++ {
		if err = s.sharing.MakeFolder(filepath.Dir(path)); err == nil {
			err = os.Rename(temporary, path)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nameIsUnsynced(path)
	return err
}

// Flush makes all objects that were written or adopted durable. Nothing may point at them before.
func (s *Store) Flush() error {
	s.flushing.Lock()
	defer s.flushing.Unlock()
	// Others may read and write objects meanwhile.
	s.mu.Lock()
	due := s.unsynced
	s.unsynced = map[string]func(string) error{}
	s.mu.Unlock()
	err := s.syncAll(due)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		maps.Copy(s.unsynced, due)
	}
	return err
}

func (s *Store) syncAll(due map[string]func(string) error) error {
	if syncDisk := disk.BulkSync(s.target, len(due)); syncDisk != nil {
		return storeError(s.target, syncDisk())
	}
	var syncs errgroup.Group
	syncs.SetLimit(syncsAtOnce)
	for path, sync := range due {
		// What is gone has been packed, and git syncs its packs.
		syncs.Go(func() error { return storeError(path, disk.UnlessAbsent(sync(path))) })
	}
	return syncs.Wait()
}
