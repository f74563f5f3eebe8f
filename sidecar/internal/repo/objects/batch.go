package objects

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/zlib"
	"crypto/rand"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"golang.org/x/sync/errgroup"

	"autodev/sidecar/internal/repo/disk"
)

// Batch stores loose objects, syncing each while the next is written. An
// object gets its name only once it is whole and synced, as an empty one would
// break the user's git after a power cut. It is safe for concurrent use.
// A nil Batch has every object, so its Put and PutFile only hash.
type Batch struct {
	store *Store
	syncs errgroup.Group
	packs []listedPack // none if the store keeps its own copies

	mu      sync.Mutex
	written []unnamedObject
	hashes  map[plumbing.Hash]bool
}

// listedPack may have been deleted since it was listed. A batch looks once.
type listedPack struct {
	contents *idxfile.MemoryIndex
	exists   func() bool
}

type unnamedObject struct {
	path string
	hash plumbing.Hash
}

// NewBatch begins a batch, which Finish must end.
func (s *Store) NewBatch() *Batch {
	b := &Batch{store: s, hashes: map[plumbing.Hash]bool{}}
	b.syncs.SetLimit(syncsAtOnce)
	if !s.ownCopies {
		s.mu.Lock()
		defer s.mu.Unlock()
		for path, contents := range s.packs {
			b.packs = append(b.packs, listedPack{contents, sync.OnceValue(func() bool { return disk.Exists(path) })})
		}
	}
	return b
}

// Has reports whether an object need not be written.
func (b *Batch) Has(hash plumbing.Hash) bool {
	if b == nil {
		return true
	}
	// Most of a project's files are in a pack, where finding one takes no lock and no system call.
	for _, pack := range b.packs {
		if found, _ := pack.contents.Contains(hash); found && pack.exists() {
			return true
		}
	}
	b.mu.Lock()
	written := b.hashes[hash]
	b.mu.Unlock()
	return written || b.store.Has(hash)
}

// Put adds an object unless it is there already.
func (b *Batch) Put(kind plumbing.ObjectType, content []byte) (plumbing.Hash, error) {
	if hash := quickHash(kind, content); b.Has(hash) {
		return hash, nil
	}
	return b.Write(kind, int64(len(content)), bytes.NewReader(content))
}

// quickHash is for finding an object. It leaves out the search for a SHA-1 collision, which
// takes three quarters of the time: git and Write make it, and give no such object this name.
func quickHash(kind plumbing.ObjectType, content []byte) (hash plumbing.Hash) {
	header := append(append(make([]byte, 0, 32), kind.String()...), ' ')
	hasher := sha1.New()
	hasher.Write(append(strconv.AppendInt(header, int64(len(content)), 10), 0))
	hasher.Write(content)
	hasher.Sum(hash[:0])
	return hash
}

// Write is Put for content that is too large to hold.
func (b *Batch) Write(kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	file, err := b.store.createTemporary()
	if err != nil {
		return plumbing.ZeroHash, storeError(b.store.target, err)
	}
	hash, err := compress(file, kind, size, content)
	if err != nil {
		return plumbing.ZeroHash, storeError(b.store.target, errors.Join(err, file.Close(), os.Remove(file.Name())))
	}
	b.syncs.Go(func() error { return errors.Join(file.Sync(), file.Close()) })
	b.mu.Lock()
	defer b.mu.Unlock()
	b.written, b.hashes[hash] = append(b.written, unnamedObject{file.Name(), hash}), true
	return hash, nil
}

// Finish names the objects in the order written, so that no tree comes before
// what it holds. Given an error, it removes them and returns that.
func (b *Batch) Finish(failure error) error {
	err := b.syncs.Wait()
	for _, object := range b.written {
		if failure == nil && err == nil {
			err = b.store.name(object.path, object.hash)
		}
		if failure != nil || err != nil {
			_ = os.Remove(object.path) // or else `git gc` will
		}
	}
	return cmp.Or(failure, storeError(b.store.target, err))
}

// createTemporary uses a name that `git gc` tidies up.
func (s *Store) createTemporary() (*os.File, error) {
	const flags, readOnly = os.O_WRONLY | os.O_CREATE | os.O_EXCL, 0o444
	path := filepath.Join(s.target, "tmp_obj_"+rand.Text())
	file, err := os.OpenFile(path, flags, readOnly)
	if disk.IsAbsent(err) {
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

// compressors serves every store, as a swarm has one for each lane.
var compressors sync.Pool

func compress(to io.Writer, kind plumbing.ObjectType, size int64, content io.Reader) (plumbing.Hash, error) {
	c, ok := compressors.Get().(*compressor)
	if !ok {
		c = &compressor{buffer: bufio.NewWriterSize(nil, len(c.chunk))}
		c.zlib, _ = zlib.NewWriterLevel(nil, zlib.BestSpeed) // git's level for loose objects, and a valid one
	}
	defer compressors.Put(c)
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

// PutFile adds the bytes of a file, or the target of a symlink, that had this stat. It reads
// a file a second time only if its content is new, and fails with io.EOF if it has shrunk.
func (b *Batch) PutFile(path string, stat disk.Stat) (hash plumbing.Hash, isNewFile bool, err error) {
	if stat.Mode == filemode.Symlink {
		target, err := os.Readlink(path)
		if err == nil {
			hash, err = b.Put(plumbing.BlobObject, []byte(filepath.ToSlash(target)))
		}
		return hash, false, err
	}
	file, err := os.OpenFile(path, disk.ReadFlags, 0)
	if err != nil {
		return hash, false, err
	}
	defer file.Close()
	hasher := plumbing.NewHasher(plumbing.BlobObject, stat.Size)
	if _, err := io.CopyN(hasher, file, stat.Size); err != nil || b.Has(hasher.Sum()) {
		return hasher.Sum(), false, err
	}
	hash, err = b.Write(plumbing.BlobObject, stat.Size, io.NewSectionReader(file, 0, stat.Size))
	return hash, true, err
}
