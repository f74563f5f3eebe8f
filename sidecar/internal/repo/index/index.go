// Package index decodes git's index fast enough for every turn, and encodes a new
// one. It reads no file of the work tree, and writes nothing.
package index

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/hash"

	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
)

// Entry is a file in the index.
type Entry struct {
	gitindex.Entry
	assumeUnchanged bool
}

// NewEntry has no stat, so git reads the file before it believes it.
func NewEntry(path string, mode filemode.FileMode, content plumbing.Hash) *Entry {
	return &Entry{Entry: gitindex.Entry{Name: path, Mode: mode, Hash: content}}
}

// hidden reports whether the user has told git not to look at the file.
func (e *Entry) hidden() bool { return e.assumeUnchanged || e.SkipWorktree }

// Index is git's index.
type Index struct {
	version    uint32
	raw        []byte
	records    []Record // sorted by path
	Top        *Folder
	Conflicted bool
	Listed     bool      // by the git program: it holds no hashes or stats
	Stat       disk.Stat // of the index file
	settled    bool
}

// span bounds the records whose paths start with prefix.
func (a *Index) span(prefix string) (start, end int) {
	start = sort.Search(len(a.records), func(i int) bool { return a.records[i].path >= prefix })
	count := sort.Search(len(a.records)-start, func(i int) bool { return !strings.HasPrefix(a.records[start+i].path, prefix) })
	return start, start + count
}

// Under decodes the entries whose paths start with prefix, which is too slow for every turn.
func (a *Index) Under(prefix string) []*Entry {
	start, end := a.span(prefix)
	return entriesOf(a.records[start:end])
}

// Has reports whether the index has a file or a link at path.
func (a *Index) Has(path string) bool {
	start, end := a.span(path)
	return start < end && a.records[start].path == path
}

// Paths lists those that start with prefix.
func (a *Index) Paths(prefix string) []string {
	start, end := a.span(prefix)
	paths := make([]string, 0, end-start)
	for _, r := range a.records[start:end] {
		paths = append(paths, r.path)
	}
	return paths
}

// Links lists the paths at which git tracks an inner repository.
func (a *Index) Links() (paths []string) {
	const kindBits = 0o170000
	for i := range a.records {
		if a.records[i].Mode()&kindBits == filemode.Submodule {
			paths = append(paths, a.records[i].path)
		}
	}
	return slices.Compact(paths)
}

func entriesOf(records []Record) []*Entry {
	entries := make([]*Entry, len(records))
	for i := range records {
		entries[i] = records[i].entry()
	}
	return entries
}

// Cache is a repository's index as last read.
type Cache struct{ last *Index }

// Read decodes the index only if it has changed since the last call.
func (c *Cache) Read(l gitdir.Layout, foreignObjects bool) (*Index, error) {
	now := time.Now().UnixNano()
	stat, err := disk.Lstat(l.IndexPath())
	if disk.IsAbsent(err) {
		return &Index{version: 2}, nil
	}
	if err != nil {
		return nil, err
	}
	if c.last != nil && c.last.Stat == stat && (c.last.settled || c.last.matchesChecksum(l.IndexPath())) {
		return c.last, nil
	}
	area, err := load(l, foreignObjects)
	if err != nil {
		return nil, err
	}
	area.Stat, area.settled = stat, stat.SettledBy(now)
	c.last = area
	return area, nil
}

func load(l gitdir.Layout, foreignObjects bool) (*Index, error) {
	if foreignObjects {
		return askGit(l)
	}
	raw, _, err := disk.ReadFile(l.IndexPath())
	if err != nil {
		return nil, err
	}
	area, err := decode(raw)
	if errors.Is(err, gitindex.ErrUnknownExtension) {
		return askGit(l)
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (delete it and run `git reset` to rebuild it): %w", l.IndexPath(), err)
	}
	return area, nil
}

// checksum is nil if git was told to skip it, or there is no index.
func (a *Index) checksum() []byte {
	if a.raw == nil || bytes.HasSuffix(a.raw, plumbing.ZeroHash[:]) {
		return nil
	}
	return a.raw[len(a.raw)-hash.Size:]
}

// matchesChecksum tells whether the file is unchanged when it is too new for its stat to.
func (a *Index) matchesChecksum(path string) bool {
	file, _, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var stored plumbing.Hash
	_, err = file.ReadAt(stored[:], int64(len(a.raw)-hash.Size))
	return err == nil && bytes.Equal(stored[:], a.checksum())
}

// EncodeReplacing gives the bytes of an index in which entries take the place
// of all that is under prefix.
func (a *Index) EncodeReplacing(prefix string, entries []*Entry) ([]byte, error) {
	// A new checksum must not cover up damage.
	if stored := a.checksum(); stored != nil && !bytes.Equal(stored, indexChecksum(a.raw)) {
		return nil, fmt.Errorf("git's index is damaged (delete it and run `git reset` to rebuild it): %w", gitindex.ErrInvalidChecksum)
	}
	start, end := a.span(prefix)
	all := slices.Concat(entriesOf(a.records[:start]), entries, entriesOf(a.records[end:]))
	encoded := gitindex.Index{Version: a.version}
	for i, e := range all {
		plain := e.Entry
		// Git distrusts an entry that is as new as the index. A newer index must not lift that.
		carried := i < start || i >= start+len(entries) || e.hidden()
		if carried && e.ModifiedAt.Unix() >= a.Stat.Modified/int64(time.Second) {
			plain.Size = 0
		}
		encoded.Entries = append(encoded.Entries, &plain)
	}
	var buffer bytes.Buffer
	if err := gitindex.NewEncoder(&buffer).Encode(&encoded); err != nil {
		return nil, err
	}
	// go-git does not write the assume-unchanged bit.
	raw := buffer.Bytes()
	again, err := decode(raw)
	if err != nil {
		return nil, err
	}
	for i, written := range again.records {
		if all[i].assumeUnchanged {
			written.fields[flagsAt] |= assumeUnchangedBit
		}
	}
	copy(raw[len(raw)-hash.Size:], indexChecksum(raw))
	return raw, nil
}

// indexChecksum is what the last bytes of an index should be.
func indexChecksum(raw []byte) []byte {
	checksum := hash.New(hash.CryptoType)
	checksum.Write(raw[:len(raw)-hash.Size])
	return checksum.Sum(nil)
}

// KeepHidden sorts files, with the staged entry for each that git was told not
// to look at, unless a file and a folder would then share a name.
func KeepHidden(files, staged []*Entry) []*Entry {
	byPath := func(a, b *Entry) int { return strings.Compare(a.Name, b.Name) }
	slices.SortFunc(files, byPath)
	find := func(name string) (int, bool) {
		return slices.BinarySearchFunc(files, name, func(e *Entry, name string) int { return strings.Compare(e.Name, name) })
	}
	clashes := func(name string) bool {
		for dir := range disk.Parents(name) {
			if _, isFile := find(dir); isFile {
				return true
			}
		}
		i, _ := find(name + "/")
		return i < len(files) && strings.HasPrefix(files[i].Name, name+"/")
	}
	var absent []*Entry
	for _, e := range staged {
		if !e.hidden() {
			continue
		}
		if i, ok := find(e.Name); ok {
			files[i] = e
		} else if !clashes(e.Name) {
			absent = append(absent, e)
		}
	}
	files = append(files, absent...)
	slices.SortFunc(files, byPath)
	return files
}
