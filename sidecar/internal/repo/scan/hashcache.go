package scan

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"os"
	"path/filepath"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

// The file known-hashes spares a process's first snapshot the files that an earlier
// one has read. It says what a file or a folder held while it had a certain path and
// settled stat. That stays true, so the file may be old, another checkout's or missing.
//
// Git's index cannot serve in its place. It has the hash of what a filter or an encoding
// made of a file, which can be as long as the file, and no sign that one was in force.
const (
	// worthCaching is how many bytes a snapshot must have read for its hashes
	// to be kept. Opening a file counts as reading openCost.
	worthCaching = 8 << 20
	openCost     = 4 << 10

	// cacheFormat seeds the checksum, so that a file of another format is taken for a damaged one.
	cacheFormat = 2
	// usualItemBytes is ample for an item, with its name in the listing.
	usualItemBytes = 128
)

var order = binary.LittleEndian

func checksum(data []byte) []byte {
	return order.AppendUint32(nil, crc32.Update(cacheFormat, crc32.IEEETable, data))
}

func (r *Scanner) hashCachePath() string { return filepath.Join(r.CacheDir, "known-hashes") }

// readHashCache gives what an earlier process found, or an empty folder.
func (r *Scanner) readHashCache() *folder {
	if r.CacheDir == "" {
		return &folder{}
	}
	data, _ := os.ReadFile(r.hashCachePath()) // Without it, every file is read.
	end := len(data) - crc32.Size
	if end <= 0 || !bytes.Equal(data[end:], checksum(data[:end])) {
		return &folder{}
	}
	return (&cacheReader{data}).folder()
}

// writeHashCache stores the hashes of a scan that took long enough to be worth it.
func (r *Scanner) writeHashCache(found *result) {
	if r.CacheDir == "" || found.read < worthCaching || journal.MkdirAll(r.CacheDir) != nil {
		return
	}
	data := appendFolder(make([]byte, 0, usualItemBytes*found.top.count()), found.top)
	_ = journal.WriteCache(r.hashCachePath(), append(data, checksum(data)...)) // It only saves time.
}

// count is the number of items in a folder, at any depth.
func (f *folder) count() int {
	n := len(f.items)
	for i := range f.items {
		if inner := f.items[i].folder; inner != nil {
			n += inner.count()
		}
	}
	return n
}

func appendFolder(data []byte, f *folder) []byte {
	data = appendText(appendVersion(data, f.stat, f.settled, f.tree), string(f.listing))
	data = order.AppendUint32(data, uint32(len(f.items)))
	for _, it := range f.items {
		if data = order.AppendUint32(appendText(data, it.name), uint32(it.mode)); it.mode == filemode.Dir {
			data = appendFolder(data, it.folder)
		} else {
			data = appendVersion(data, it.stat, it.settled, it.hash)
		}
	}
	return data
}

func appendText(data []byte, text string) []byte {
	return append(order.AppendUint32(data, uint32(len(text))), text...)
}

func appendVersion(data []byte, s disk.Stat, settled bool, hash plumbing.Hash) []byte {
	if !settled {
		s = disk.Stat{}
	}
	for _, field := range [...]int64{s.Size, s.Modified, s.Changed} {
		data = order.AppendUint64(data, uint64(field))
	}
	for _, field := range [...]uint32{uint32(s.Mode), s.Device, s.Inode, s.Owner, s.Group} {
		data = order.AppendUint32(data, field)
	}
	return append(data, hash[:]...)
}

// cacheReader reads what appendFolder wrote. The checksum has shown that to be whole.
type cacheReader struct{ rest []byte }

func (c *cacheReader) next(size int) (data []byte) {
	data, c.rest = c.rest[:size], c.rest[size:]
	return data
}

func (c *cacheReader) uint32() uint32 { return order.Uint32(c.next(4)) }
func (c *cacheReader) int64() int64   { return int64(order.Uint64(c.next(8))) }
func (c *cacheReader) text() string   { return string(c.next(int(c.uint32()))) }

func (c *cacheReader) folder() *folder {
	f := &folder{}
	f.stat, f.settled, f.tree = c.version()
	f.listing, f.items = listing(c.text()), make([]item, c.uint32())
	for i := range f.items {
		it := &f.items[i]
		if it.name, it.mode = c.text(), filemode.FileMode(c.uint32()); it.mode == filemode.Dir {
			it.folder = c.folder()
			it.hash = it.folder.tree
		} else {
			it.stat, it.settled, it.hash = c.version()
		}
	}
	return f
}

func (c *cacheReader) version() (s disk.Stat, settled bool, hash plumbing.Hash) {
	s = disk.Stat{
		Size: c.int64(), Modified: c.int64(), Changed: c.int64(),
		Mode: filemode.FileMode(c.uint32()), Device: c.uint32(), Inode: c.uint32(), Owner: c.uint32(), Group: c.uint32(),
	}
	return s, s != disk.Stat{}, plumbing.Hash(c.next(len(hash)))
}
