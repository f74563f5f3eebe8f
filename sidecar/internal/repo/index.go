package repo

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/hash"
)

// entry is a file in the index.
type entry struct {
	index.Entry
	assumeUnchanged bool
}

// hidden reports whether the user has told git not to look at the file.
func (e *entry) hidden() bool { return e.assumeUnchanged || e.SkipWorktree }

func newEntry(path string, it item) *entry {
	e := &entry{Entry: index.Entry{Name: path, Mode: it.mode, Hash: it.hash}}
	if stat := it.stat; it.settled && stat.modified > 0 {
		e.ModifiedAt, e.CreatedAt, e.Size = time.Unix(0, stat.modified), time.Unix(0, stat.changed), uint32(stat.size)
		e.Dev, e.Inode, e.UID, e.GID = stat.device, stat.inode, stat.owner, stat.group
	}
	return e
}

// stagingArea is git's index.
type stagingArea struct {
	version    uint32
	raw        []byte
	records    []record // sorted by path
	top        *trackedFolder
	conflicted bool
	listed     bool     // by the git program: it holds no hashes or stats
	stat       fileStat // of the index file
	settled    bool
}

// span bounds the records whose paths start with prefix.
func (a *stagingArea) span(prefix string) (start, end int) {
	start = sort.Search(len(a.records), func(i int) bool { return a.records[i].path >= prefix })
	count := sort.Search(len(a.records)-start, func(i int) bool { return !strings.HasPrefix(a.records[start+i].path, prefix) })
	return start, start + count
}

// under decodes the entries whose paths start with prefix, which is too slow for every turn.
func (a *stagingArea) under(prefix string) []*entry {
	start, end := a.span(prefix)
	return entriesOf(a.records[start:end])
}

func (a *stagingArea) paths(prefix string) []string {
	start, end := a.span(prefix)
	paths := make([]string, 0, end-start)
	for _, r := range a.records[start:end] {
		paths = append(paths, r.path)
	}
	return paths
}

func entriesOf(records []record) []*entry {
	entries := make([]*entry, len(records))
	for i := range records {
		entries[i] = records[i].entry()
	}
	return entries
}

func (l layout) indexPath() string { return filepath.Join(l.gitDir, "index") }

func (r *Repo) readIndex() (*stagingArea, error) { return r.index.read(r.layout, r.foreignObjects) }

// indexCache is a repository's index as last read.
type indexCache struct{ last *stagingArea }

// read decodes the index only if it has changed since the last call.
func (c *indexCache) read(l layout, foreignObjects bool) (*stagingArea, error) {
	now := time.Now().UnixNano()
	stat, err := statPath(l.indexPath())
	if isAbsent(err) {
		return &stagingArea{version: 2}, nil
	}
	if err != nil {
		return nil, err
	}
	if c.last != nil && c.last.stat == stat && (c.last.settled || c.last.matchesChecksum(l.indexPath())) {
		return c.last, nil
	}
	area, err := l.loadIndex(foreignObjects)
	if err != nil {
		return nil, err
	}
	area.stat, area.settled = stat, stat.settledBy(now)
	c.last = area
	return area, nil
}

func (l layout) loadIndex(foreignObjects bool) (*stagingArea, error) {
	if foreignObjects {
		return l.listIndex()
	}
	raw, err := os.ReadFile(l.indexPath())
	if err != nil {
		return nil, err
	}
	area, err := decodeIndex(raw)
	if errors.Is(err, index.ErrUnknownExtension) {
		return l.listIndex()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (delete it and run `git reset` to rebuild it): %w", l.indexPath(), err)
	}
	return area, nil
}

// checksum is nil if git was told to skip it, or there is no index.
func (a *stagingArea) checksum() []byte {
	if a.raw == nil || bytes.HasSuffix(a.raw, plumbing.ZeroHash[:]) {
		return nil
	}
	return a.raw[len(a.raw)-hash.Size:]
}

// matchesChecksum tells whether the file is unchanged when it is too new for its stat to.
func (a *stagingArea) matchesChecksum(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var stored plumbing.Hash
	_, err = file.ReadAt(stored[:], int64(len(a.raw)-hash.Size))
	return err == nil && bytes.Equal(stored[:], a.checksum())
}

func decodeIndex(raw []byte) (*stagingArea, error) {
	version, records, err := splitRecords(raw)
	if err != nil {
		return nil, err
	}
	return &stagingArea{
		version: version, raw: raw, records: records, top: (&folderBuilder{records: records}).build(""),
		conflicted: slices.ContainsFunc(records, func(r record) bool { return r.stage() != 0 }),
	}, nil
}

// encodeReplacing gives the bytes of an index in which entries take the place
// of all that is under prefix.
func (a *stagingArea) encodeReplacing(prefix string, entries []*entry) ([]byte, error) {
	// A new checksum must not cover up damage.
	if stored := a.checksum(); stored != nil && !bytes.Equal(stored, indexChecksum(a.raw)) {
		return nil, fmt.Errorf("git's index is damaged (delete it and run `git reset` to rebuild it): %w", index.ErrInvalidChecksum)
	}
	start, end := a.span(prefix)
	all := slices.Concat(entriesOf(a.records[:start]), entries, entriesOf(a.records[end:]))
	encoded := index.Index{Version: a.version}
	for i, e := range all {
		plain := e.Entry
		// Git distrusts an entry that is as new as the index. A newer index must not lift that.
		carried := i < start || i >= start+len(entries) || e.hidden()
		if carried && e.ModifiedAt.Unix() >= a.stat.modified/int64(time.Second) {
			plain.Size = 0
		}
		encoded.Entries = append(encoded.Entries, &plain)
	}
	var buffer bytes.Buffer
	if err := index.NewEncoder(&buffer).Encode(&encoded); err != nil {
		return nil, err
	}
	// go-git does not write the assume-unchanged bit.
	raw := buffer.Bytes()
	_, records, err := splitRecords(raw)
	for i, written := range records {
		if all[i].assumeUnchanged {
			written.fields[flagsAt] |= assumeUnchangedBit
		}
	}
	copy(raw[len(raw)-hash.Size:], indexChecksum(raw))
	return raw, err
}

// indexChecksum is what the last bytes of an index should be.
func indexChecksum(raw []byte) []byte {
	checksum := hash.New(hash.CryptoType)
	checksum.Write(raw[:len(raw)-hash.Size])
	return checksum.Sum(nil)
}
