package repo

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
)

const (
	// worthKnowing is how many bytes a snapshot must have read for its hashes
	// to be kept. Opening a file counts as reading openCost.
	worthKnowing = 8 << 20
	openCost     = 4 << 10

	fingerprintSize = 16
	knownSize       = fingerprintSize + len(plumbing.Hash{})
)

// knownHashes spares a process's first snapshot the files that an earlier one
// has read. It is sorted records of a fingerprint and a hash, and each says that
// a file had those bytes while it had that path and that settled stat. This
// stays true, so the file may be old, another checkout's, damaged or missing.
type knownHashes []byte

func fingerprint(path string, stat fileStat) []byte {
	data := make([]byte, 0, 256)
	for _, field := range []int64{int64(stat.mode), stat.size, stat.modified, stat.changed, int64(stat.device), int64(stat.inode)} {
		data = binary.BigEndian.AppendUint64(data, uint64(field))
	}
	sum := sha256.Sum256(append(data, path...))
	return sum[:fingerprintSize]
}

// find takes a path from the top of the file system.
func (k knownHashes) find(path string, stat fileStat) (hash plumbing.Hash, found bool) {
	if len(k) == 0 {
		return hash, false
	}
	sought := fingerprint(path, stat)
	i, found := sort.Find(len(k)/knownSize, func(i int) int { return bytes.Compare(sought, k[i*knownSize:][:fingerprintSize]) })
	if found {
		copy(hash[:], k[i*knownSize+fingerprintSize:])
	}
	return hash, found
}

func (r *Repo) knownPath() string { return filepath.Join(r.options.Store, "known-hashes") }

func (r *Repo) readKnown() knownHashes {
	if r.options.Store == "" {
		return nil
	}
	known, _ := os.ReadFile(r.knownPath()) // Without it, every file is read.
	return known
}

// keepKnown stores the hashes of a scan that took long enough to be worth it.
func (r *Repo) keepKnown(found *scan) {
	if r.options.Store == "" || found.read < worthKnowing {
		return
	}
	records := r.appendKnown(nil, r.prefix, found.top)
	slices.SortFunc(records, bytes.Compare)
	if journal.MkdirAll(r.options.Store) == nil {
		_ = journal.WriteFile(r.knownPath(), bytes.Join(records, nil), 0o600) // It only saves time.
	}
}

func (l layout) appendKnown(records [][]byte, dir string, f *folder) [][]byte {
	for _, it := range f.items {
		if it.folder != nil {
			records = l.appendKnown(records, dir+it.name+"/", it.folder)
		} else if it.settled {
			records = append(records, slices.Concat(fingerprint(l.onDisk(dir+it.name), it.stat), it.hash[:]))
		}
	}
	return records
}
