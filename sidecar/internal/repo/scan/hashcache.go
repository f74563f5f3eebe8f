package scan

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"sort"

	"github.com/go-git/go-git/v5/plumbing"

	"autodev/sidecar/internal/journal"
	"autodev/sidecar/internal/repo/disk"
)

const (
	// worthCaching is how many bytes a snapshot must have read for its hashes
	// to be kept. Opening a file counts as reading openCost.
	worthCaching = 8 << 20
	openCost     = 4 << 10

	fingerprintSize = 16
	recordSize      = fingerprintSize + len(plumbing.Hash{})
)

// hashCache spares a process's first snapshot the files that an earlier one
// has read. It is sorted records of a fingerprint and a hash, and each says that
// a file had those bytes while it had that path and that settled stat. This
// stays true, so the file may be old, another checkout's, damaged or missing.
type hashCache []byte

func fingerprint(path string, stat disk.Stat) []byte {
	data := make([]byte, 0, 256)
	for _, field := range []int64{int64(stat.Mode), stat.Size, stat.Modified, stat.Changed, int64(stat.Device), int64(stat.Inode)} {
		data = binary.BigEndian.AppendUint64(data, uint64(field))
	}
	sum := sha256.Sum256(append(data, path...))
	return sum[:fingerprintSize]
}

// find takes a path from the top of the file system.
func (k hashCache) find(path string, stat disk.Stat) (hash plumbing.Hash, found bool) {
	if len(k) == 0 {
		return hash, false
	}
	sought := fingerprint(path, stat)
	i, found := sort.Find(len(k)/recordSize, func(i int) int { return bytes.Compare(sought, k[i*recordSize:][:fingerprintSize]) })
	if found {
		copy(hash[:], k[i*recordSize+fingerprintSize:])
	}
	return hash, found
}

func (r *Scanner) hashCachePath() string { return filepath.Join(r.CacheDir, "known-hashes") }

func (r *Scanner) readHashCache() hashCache {
	if r.CacheDir == "" {
		return nil
	}
	known, _ := os.ReadFile(r.hashCachePath()) // Without it, every file is read.
	return known
}

// writeHashCache stores the hashes of a scan that took long enough to be worth it.
func (r *Scanner) writeHashCache(found *result) {
	if r.CacheDir == "" || found.read < worthCaching {
		return
	}
	records := r.appendHashes(nil, r.Dir.Prefix, found.top)
	slices.SortFunc(records, bytes.Compare)
	if journal.MkdirAll(r.CacheDir) == nil {
		_ = journal.WriteFile(r.hashCachePath(), bytes.Join(records, nil), 0o600) // It only saves time.
	}
}

func (r *Scanner) appendHashes(records [][]byte, dir string, f *folder) [][]byte {
	for _, it := range f.items {
		if it.folder != nil {
			records = r.appendHashes(records, dir+it.name+"/", it.folder)
		} else if it.settled {
			records = append(records, slices.Concat(fingerprint(r.Dir.OnDisk(dir+it.name), it.stat), it.hash[:]))
		}
	}
	return records
}
