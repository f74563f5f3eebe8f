// Package objects durably stores and reads blobs, trees and commits, in .git or in
// the private store. It knows no ref or work tree, and deletes nothing from .git.
package objects

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
)

const deltaCacheSize = 16 * cache.MiByte

// Store reads and writes git objects. It finds packs itself, as go-git's
// storage misses those of `git maintenance` and of relative alternates.
type Store struct {
	gitDirs []string       // the repository's objects folder, then its alternates
	private string         // the private store, or ""
	target  string         // where new objects go: gitDirs[0] or private
	sharing gitdir.Sharing // of target
	// ownCopies means that an object is stored in target even if git has it.
	ownCopies bool

	// flushing has a Flush wait for the one before, which may be syncing its objects.
	flushing sync.Mutex

	mu       sync.Mutex
	packs    map[string]*idxfile.MemoryIndex // by the path of the pack
	deltas   cache.Object
	unsynced map[string]func(string) error // by path, how flush makes it durable
}

// Open reads the objects folder dir, its alternates and the private
// store. New objects go to target, which is dir or private.
func Open(dir, private, target string, shared gitdir.Sharing) (*Store, error) {
	s := &Store{
		gitDirs: []string{dir}, private: private, target: target, sharing: shared,
		deltas: cache.NewObjectLRU(deltaCacheSize), unsynced: map[string]func(string) error{},
	}
	for i := 0; i < len(s.gitDirs); i++ {
		text, err := disk.ReadText(filepath.Join(s.gitDirs[i], "info", "alternates"))
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(text, "\n") {
			// Like git, pass over an alternate that is gone.
			alternate, err := disk.RealPath(disk.RelativeTo(s.gitDirs[i], line))
			if err == nil && line != "" && !slices.Contains(s.gitDirs, alternate) {
				s.gitDirs = append(s.gitDirs, alternate)
			}
		}
	}
	return s, nil
}

// SelfContained writes to the private store, and relies on nothing that `git gc` could prune.
func (s *Store) SelfContained() *Store {
	return &Store{
		gitDirs: s.gitDirs, private: s.private, target: s.private, ownCopies: true,
		deltas: s.deltas, unsynced: map[string]func(string) error{},
	}
}

// IsPrivate reports whether new objects go to the private store.
func (s *Store) IsPrivate() bool { return s.target == s.private }

func loosePath(dir string, hash plumbing.Hash) string {
	name := hash.String()
	return dir + string(filepath.Separator) + name[:2] + string(filepath.Separator) + name[2:]
}

// ErrMissing means that the repository lacks an object, as after .git was replaced.
var ErrMissing = plumbing.ErrObjectNotFound

// read returns an error wrapping ErrMissing for a missing object.
func (s *Store) read(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	found, err := s.readOnce(hash)
	if disk.IsAbsent(err) {
		// A `git gc` may have moved it.
		if err = s.RefreshPacks(); err == nil {
			found, err = s.readOnce(hash)
		}
	}
	if disk.IsAbsent(err) {
		err = ErrMissing
	}
	if err != nil {
		return nil, fmt.Errorf("read git object %s: %w", hash, err)
	}
	return found, nil
}

func (s *Store) readOnce(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	if whole, err := s.open(hash); err == nil {
		defer whole.Close()
		found := &plumbing.MemoryObject{}
		found.SetType(whole.kind)
		_, err = whole.content.WriteTo(found)
		return found, err
	} else if !disk.IsAbsent(err) {
		return nil, err
	}
	path, contents := s.packWith(hash, disk.Exists)
	if path == "" {
		return nil, os.ErrNotExist
	}
	s.mu.Lock() // go-git changes contents as it reads
	defer s.mu.Unlock()
	file, err := osfs.Default.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	pack := packfile.NewPackfileWithCache(contents, nil, file, s.deltas, 0)
	found, err := pack.Get(hash)
	return found, errors.Join(err, pack.Close())
}

// packWith gives "" unless an object is in a usable pack, of those that were last listed.
func (s *Store) packWith(hash plumbing.Hash, usable func(path string) bool) (path string, contents *idxfile.MemoryIndex) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, contents := range s.packs {
		if ok, _ := contents.Contains(hash); ok && usable(path) {
			return path, contents
		}
	}
	return "", nil
}

// asListed spares packWith a look at the disk.
func asListed(string) bool { return true }

// RefreshPacks lists the packs again, and reads the index of each new one.
func (s *Store) RefreshPacks() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	packs := map[string]*idxfile.MemoryIndex{}
	for _, dir := range s.gitDirs {
		files, err := os.ReadDir(filepath.Join(dir, "pack"))
		if err != nil && !disk.IsAbsent(err) {
			return err
		}
		for _, file := range files {
			stem, ok := strings.CutSuffix(filepath.Join(dir, "pack", file.Name()), ".idx")
			if !ok || strings.HasPrefix(file.Name(), ".tmp") || !disk.Exists(stem+".pack") {
				continue
			}
			contents := s.packs[stem+".pack"]
			if contents == nil {
				if contents, err = readPackIndex(stem + ".idx"); disk.IsAbsent(err) {
					continue
				} else if err != nil {
					return fmt.Errorf("read %s.idx: %w", stem, err)
				}
			}
			packs[stem+".pack"] = contents
		}
	}
	s.packs = packs
	return nil
}

func readPackIndex(path string) (*idxfile.MemoryIndex, error) {
	file, _, err := disk.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents := idxfile.NewMemoryIndex()
	return contents, idxfile.NewDecoder(file).Decode(contents)
}

// ForgetPacks frees the caches.
func (s *Store) ForgetPacks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packs = nil
	s.deltas.Clear()
}
