package repo

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
)

// has reports whether an object need not be written. Packs are as last listed:
// missing a new one costs only a second copy.
func (s *objectStore) has(hash plumbing.Hash) bool {
	// A fresh time keeps `git gc` from pruning an old object that is about to be used.
	if now := time.Now(); os.Chtimes(loosePath(s.target, hash), now, now) == nil {
		return true
	}
	for _, dir := range s.gitDirs {
		if exists(loosePath(dir, hash)) {
			return true
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, ok := s.packWith(hash)
	return ok
}

// put stores an object unless it is there already.
func (s *objectStore) put(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error) {
	if hash := plumbing.ComputeHash(kind, content); s.has(hash) {
		return hash, nil
	}
	return s.write(kind, int64(len(content)), bytes.NewReader(content))
}

// write stores a loose object. It gets its name only once it is whole and
// synced; the name itself is durable after flush.
func (s *objectStore) write(kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	if err := os.MkdirAll(s.target, 0o700); err != nil {
		return plumbing.ZeroHash, storeError(s.target, err)
	}
	file, err := os.CreateTemp(s.target, "tmp_obj_") // a name that `git gc` tidies up
	if err != nil {
		return plumbing.ZeroHash, storeError(s.target, err)
	}
	hash, err := compress(file, kind, size, content)
	err = errors.Join(err, file.Chmod(0o444), file.Sync(), file.Close())
	if err == nil {
		err = s.name(file.Name(), hash)
	}
	if err != nil {
		return plumbing.ZeroHash, storeError(s.target, errors.Join(err, os.Remove(file.Name())))
	}
	return hash, nil
}

// errStore marks a failure to write, so that it is not taken for a fault of the file being stored.
var errStore = errors.New("cannot store a git object")

func storeError(dir string, err error) error {
	return fmt.Errorf("%w in %s: %w", errStore, dir, err)
}

func compress(to io.Writer, kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	buffer := bufio.NewWriter(to)
	writer := objfile.NewWriter(buffer)
	if err := writer.WriteHeader(kind, size); err != nil {
		return plumbing.ZeroHash, err
	}
	_, err := io.CopyN(writer, content, size)
	return writer.Hash(), errors.Join(err, writer.Close(), buffer.Flush())
}

func (s *objectStore) name(temporary string, hash plumbing.Hash) error {
	path := loosePath(s.target, hash)
	s.mu.Lock()
	defer s.mu.Unlock()
	if exists(path) {
		return os.Remove(temporary)
	}
	if err := os.MkdirAll(filepath.Dir(path), folderPermissions); err != nil {
		return err
	}
	s.unsynced[s.target], s.unsynced[filepath.Dir(path)] = true, true
	return os.Rename(temporary, path)
}

// flush makes all written objects durable. Nothing may point at them before.
func (s *objectStore) flush() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for dir := range s.unsynced {
		if err := syncFolder(dir); err != nil && !isAbsent(err) {
			return storeError(dir, err)
		}
		delete(s.unsynced, dir)
	}
	return nil
}
