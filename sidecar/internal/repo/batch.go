package repo

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"golang.org/x/sync/errgroup"
)

// batch stores loose objects, syncing each while the next is written. An
// object gets its name only once it is whole and synced, as an empty one would
// break the user's git after a power cut. It is safe for concurrent use.
type batch struct {
	objects *objectStore
	syncs   errgroup.Group

	mu      sync.Mutex
	written []unnamedObject
	hashes  map[plumbing.Hash]bool
}

type unnamedObject struct {
	path string
	hash plumbing.Hash
}

func (s *objectStore) newBatch() *batch {
	b := &batch{objects: s, hashes: map[plumbing.Hash]bool{}}
	b.syncs.SetLimit(syncsAtOnce)
	return b
}

func (b *batch) has(hash plumbing.Hash) bool {
	b.mu.Lock()
	written := b.hashes[hash]
	b.mu.Unlock()
	return written || b.objects.has(hash)
}

// put adds an object unless it is there already.
func (b *batch) put(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error) {
	if hash := plumbing.ComputeHash(kind, content); b.has(hash) {
		return hash, nil
	}
	return b.write(kind, int64(len(content)), bytes.NewReader(content))
}

func (b *batch) write(kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	file, err := b.objects.createTemporary()
	if err != nil {
		return plumbing.ZeroHash, storeError(b.objects.target, err)
	}
	hash, err := b.objects.compress(file, kind, size, content)
	if err != nil {
		return plumbing.ZeroHash, storeError(b.objects.target, errors.Join(err, file.Close(), os.Remove(file.Name())))
	}
	b.syncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	b.mu.Lock()
	defer b.mu.Unlock()
	b.written, b.hashes[hash] = append(b.written, unnamedObject{file.Name(), hash}), true
	return hash, nil
}

// finish names the objects in the order written, so that no tree comes before
// what it holds. Given an error, it removes them and returns that.
func (b *batch) finish(failure error) error {
	err := b.syncs.Wait()
	for _, object := range b.written {
		if failure == nil && err == nil {
			err = b.objects.name(object.path, object.hash)
		}
		if failure != nil || err != nil {
			_ = os.Remove(object.path) // or else `git gc` will
		}
	}
	if err != nil {
		err = storeError(b.objects.target, err)
	}
	return cmp.Or(failure, err)
}

// createTemporary uses a name that `git gc` tidies up.
func (s *objectStore) createTemporary() (*os.File, error) {
	const flags, readOnly = os.O_WRONLY | os.O_CREATE | os.O_EXCL, 0o444
	path := filepath.Join(s.target, "tmp_obj_"+rand.Text())
	file, err := os.OpenFile(path, flags, readOnly)
	if isAbsent(err) {
		if err = os.MkdirAll(s.target, 0o700); err == nil {
			file, err = os.OpenFile(path, flags, readOnly)
		}
	}
	return file, err
}

// compressor is kept between objects, as its tables take a megabyte.
type compressor struct {
	zlib   *zlib.Writer
	buffer *bufio.Writer
	chunk  [32 << 10]byte
}

func (s *objectStore) compress(to io.Writer, kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	c, ok := s.compressors.Get().(*compressor)
	if !ok {
		c = &compressor{buffer: bufio.NewWriterSize(nil, len(c.chunk))}
		c.zlib, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // git's level for loose objects, and a valid one
	}
	defer s.compressors.Put(c)
	c.buffer.Reset(to)
	c.zlib.Reset(c.buffer)
	if _, err := fmt.Fprintf(c.zlib, "%s %d\x00", kind, size); err != nil {
		return plumbing.ZeroHash, err
	}
	hasher := plumbing.NewHasher(kind, size)
	copied, err := io.CopyBuffer(io.MultiWriter(hasher, c.zlib), io.LimitReader(content, size), c.chunk[:])
	if err == nil && copied < size {
		err = io.EOF
	}
	return hasher.Sum(), errors.Join(err, c.zlib.Close(), c.buffer.Flush())
}
