package repo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"
)

const deltaCacheSize = 16 * cache.MiByte

// objectStore reads and writes git objects. It finds packs itself, as go-git's
// storage misses those of `git maintenance` and of relative alternates.
type objectStore struct {
	gitDirs []string // the repository's objects folder, then its alternates
	private string   // Options.Store
	target  string   // where new objects go: gitDirs[0] or private
	sharing sharing  // of target
	// ownCopies means that an object is stored in target even if git has it.
	ownCopies bool

	mu       sync.Mutex
	packs    map[string]*idxfile.MemoryIndex // by the path of the pack
	deltas   cache.Object
	unsynced map[string]func(string) error // by path, how flush makes it durable

	compressors sync.Pool // of *compressor
}

func openObjectStore(dir string, options Options) (*objectStore, error) {
	s := &objectStore{
		gitDirs: []string{dir}, private: options.Store, target: options.Store,
		deltas: cache.NewObjectLRU(deltaCacheSize), unsynced: map[string]func(string) error{},
	}
	if options.Checkpoints {
		s.target = dir
	}
	for i := 0; i < len(s.gitDirs); i++ {
		text, err := readText(filepath.Join(s.gitDirs[i], "info", "alternates"))
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(text, "\n") {
			// Like git, pass over an alternate that is gone.
			alternate, err := realPath(relativeTo(s.gitDirs[i], line))
			if err == nil && line != "" && !slices.Contains(s.gitDirs, alternate) {
				s.gitDirs = append(s.gitDirs, alternate)
			}
		}
	}
	return s, nil
}

// selfContained writes to the private store, and relies on nothing that `git gc` could prune.
func (s *objectStore) selfContained() *objectStore {
	return &objectStore{
		gitDirs: s.gitDirs, private: s.private, target: s.private, ownCopies: true,
		deltas: s.deltas, unsynced: map[string]func(string) error{},
	}
}

func loosePath(dir string, hash plumbing.Hash) string {
	name := hash.String()
	return filepath.Join(dir, name[:2], name[2:])
}

// ErrMissingObject means that the repository lacks an object, as after .git was replaced.
var ErrMissingObject = plumbing.ErrObjectNotFound

// read returns an error wrapping ErrMissingObject for a missing object.
func (s *objectStore) read(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	found, err := s.readOnce(hash)
	if isAbsent(err) {
		// A `git gc` may have moved it.
		if err = s.refreshPacks(); err == nil {
			found, err = s.readOnce(hash)
		}
	}
	if isAbsent(err) {
		err = ErrMissingObject
	}
	if err != nil {
		return nil, fmt.Errorf("read git object %s: %w", hash, err)
	}
	return found, nil
}

func (s *objectStore) readOnce(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	for _, dir := range append([]string{s.private}, s.gitDirs...) {
		if dir == "" {
			continue
		}
		if found, err := readLoose(loosePath(dir, hash)); !isAbsent(err) {
			return found, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	path, ok := s.packWith(hash)
	if !ok {
		return nil, os.ErrNotExist
	}
	file, err := osfs.Default.Open(path)
	if err != nil {
		return nil, err
	}
	pack := packfile.NewPackfileWithCache(s.packs[path], nil, file, s.deltas, 0)
	found, err := pack.Get(hash)
	return found, errors.Join(err, pack.Close())
}

func readLoose(path string) (plumbing.EncodedObject, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(file)
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	kind, _, err := reader.Header()
	if err != nil {
		return nil, err
	}
	found := &plumbing.MemoryObject{}
	found.SetType(kind)
	_, err = io.Copy(found, reader)
	return found, err
}

// packWith needs s.mu. It passes over packs that were deleted since they were listed.
func (s *objectStore) packWith(hash plumbing.Hash) (string, bool) {
	for path, contents := range s.packs {
		if ok, _ := contents.Contains(hash); ok && exists(path) {
			return path, true
		}
	}
	return "", false
}

// refreshPacks lists the packs again, and reads the index of each new one.
func (s *objectStore) refreshPacks() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	packs := map[string]*idxfile.MemoryIndex{}
	for _, dir := range s.gitDirs {
		files, err := os.ReadDir(filepath.Join(dir, "pack"))
		if err != nil && !isAbsent(err) {
			return err
		}
		for _, file := range files {
			stem, ok := strings.CutSuffix(filepath.Join(dir, "pack", file.Name()), ".idx")
			if !ok || strings.HasPrefix(file.Name(), ".tmp") {
				continue
			}
			contents := s.packs[stem+".pack"]
			if contents == nil {
				if contents, err = readPackIndex(stem + ".idx"); isAbsent(err) {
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
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	contents := idxfile.NewMemoryIndex()
	return contents, idxfile.NewDecoder(file).Decode(contents)
}

func (s *objectStore) forgetPacks() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.packs = nil
	s.deltas.Clear()
}

func (s *objectStore) readCommit(hash plumbing.Hash) (*object.Commit, error) {
	encoded, err := s.read(hash)
	if err != nil {
		return nil, err
	}
	commit := &object.Commit{}
	if err := commit.Decode(encoded); err != nil {
		return nil, fmt.Errorf("read commit %s: %w", hash, err)
	}
	return commit, nil
}

// readTree takes the zero hash for the empty tree.
func (s *objectStore) readTree(hash plumbing.Hash) ([]object.TreeEntry, error) {
	if hash.IsZero() || hash == plumbing.ComputeHash(plumbing.TreeObject, nil) {
		return nil, nil
	}
	encoded, err := s.read(hash)
	if err != nil {
		return nil, err
	}
	var tree object.Tree
	if err := tree.Decode(encoded); err != nil {
		return nil, fmt.Errorf("read tree %s: %w", hash, err)
	}
	return tree.Entries, nil
}

func (s *objectStore) readContent(hash plumbing.Hash) ([]byte, error) {
	encoded, err := s.read(hash)
	if err != nil {
		return nil, err
	}
	return contentOf(encoded)
}

func contentOf(encoded plumbing.EncodedObject) ([]byte, error) {
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}
