package repo

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/hash"
)

// The parts of the index format that go-git does not expose.
const (
	indexHeaderSize    = 12
	entryFlagsOffset   = 60
	assumeUnchangedBit = 0x80 // in the first byte of an entry's flags
	extendedBit        = 0x40
)

// entry is a file in the index.
type entry struct {
	index.Entry
	assumeUnchanged bool
}

// hidden reports whether the user has told git not to look at the file.
func (e *entry) hidden() bool { return e.assumeUnchanged || e.SkipWorktree }

// describes reports whether the entry's hash was taken of a file with this stat.
func (e *entry) describes(stat fileStat) bool {
	// A size of zero is also how git marks an entry whose stat cannot be trusted.
	return e.Stage == 0 && !e.IntentToAdd && e.Size != 0 && e.Size == uint32(stat.size) && e.Inode == stat.inode &&
		e.ModifiedAt.UnixNano() == stat.modified && e.CreatedAt.UnixNano() == stat.changed
}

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
	entries    []*entry // sorted by path
	top        *trackedFolder
	conflicted bool
	stat       fileStat // of the index file
	settled    bool
}

// trackedFolder is the part of the index that lies in one folder.
type trackedFolder struct {
	names   []string
	files   map[string]*entry
	folders map[string]*trackedFolder
}

func (t *trackedFolder) child(name string) (*entry, *trackedFolder) {
	if t == nil {
		return nil, nil
	}
	return t.files[name], t.folders[name]
}

func (t *trackedFolder) add(path string, e *entry) {
	name, rest, deeper := strings.Cut(path, "/")
	file, sub := t.child(name)
	if file == nil && sub == nil {
		t.names = append(t.names, name)
	}
	if !deeper {
		t.files[name] = e
		return
	}
	if sub == nil {
		sub = newTrackedFolder()
		t.folders[name] = sub
	}
	sub.add(rest, e)
}

func newTrackedFolder() *trackedFolder {
	return &trackedFolder{files: map[string]*entry{}, folders: map[string]*trackedFolder{}}
}

// span bounds the entries whose paths start with prefix.
func (a *stagingArea) span(prefix string) (start, end int) {
	start, _ = slices.BinarySearchFunc(a.entries, prefix, func(e *entry, path string) int { return strings.Compare(e.Name, path) })
	end = start
	for end < len(a.entries) && strings.HasPrefix(a.entries[end].Name, prefix) {
		end++
	}
	return start, end
}

func (a *stagingArea) under(prefix string) []*entry {
	start, end := a.span(prefix)
	return a.entries[start:end]
}

func (l layout) indexPath() string { return filepath.Join(l.gitDir, "index") }

// readIndex decodes the index only if it has changed since the last call.
func (r *Repo) readIndex() (*stagingArea, error) {
	now := time.Now().UnixNano()
	stat, err := statPath(r.indexPath())
	if isAbsent(err) {
		return &stagingArea{version: 2}, nil
	}
	if err != nil {
		return nil, err
	}
	if r.index != nil && r.index.settled && r.index.stat == stat {
		return r.index, nil
	}
	raw, err := os.ReadFile(r.indexPath())
	if err != nil {
		return nil, err
	}
	area, err := decodeIndex(raw)
	if errors.Is(err, index.ErrUnknownExtension) {
		return nil, r.unsupported("has a split or sparse index", "run `git update-index --no-split-index` or `git sparse-checkout disable`")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (delete it and run `git reset` to rebuild it): %w", r.indexPath(), err)
	}
	area.stat, area.settled = stat, stat.settledBy(now)
	r.index = area
	return area, nil
}

func decodeIndex(raw []byte) (*stagingArea, error) {
	var decoded index.Index
	err := index.NewDecoder(bytes.NewReader(raw)).Decode(&decoded)
	skipsChecksum := errors.Is(err, index.ErrInvalidChecksum) && bytes.HasSuffix(raw, plumbing.ZeroHash[:])
	if err != nil && !skipsChecksum {
		return nil, err
	}
	area := &stagingArea{version: decoded.Version, top: newTrackedFolder()}
	for i, flags := range flagOffsets(raw, &decoded) {
		e := &entry{Entry: *decoded.Entries[i], assumeUnchanged: raw[flags]&assumeUnchangedBit != 0}
		area.entries = append(area.entries, e)
		area.top.add(e.Name, e)
		area.conflicted = area.conflicted || e.Stage != 0
	}
	return area, nil
}

// encodeReplacing gives the bytes of an index in which entries take the place
// of all that is under prefix.
func (a *stagingArea) encodeReplacing(prefix string, entries []*entry) ([]byte, error) {
	start, end := a.span(prefix)
	all := slices.Concat(a.entries[:start], entries, a.entries[end:])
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
	raw := buffer.Bytes()[:buffer.Len()-hash.Size]
	for i, flags := range flagOffsets(raw, &encoded) {
		if all[i].assumeUnchanged {
			raw[flags] |= assumeUnchangedBit
		}
	}
	checksum := hash.New(hash.CryptoType)
	checksum.Write(raw)
	return checksum.Sum(raw), nil
}

// flagOffsets locates each entry's flags in the index's bytes, because go-git
// neither reads nor writes the assume-unchanged bit.
func flagOffsets(raw []byte, decoded *index.Index) []int {
	offsets := make([]int, len(decoded.Entries))
	start := indexHeaderSize
	for i, e := range decoded.Entries {
		offsets[i] = start + entryFlagsOffset
		name := offsets[i] + 2
		if raw[offsets[i]]&extendedBit != 0 {
			name += 2
		}
		if decoded.Version < 4 {
			start += (name - start + len(e.Name) + 8) &^ 7 // padded with one to eight NULs
			continue
		}
		// A varint, then the end of the name, then a NUL.
		for raw[name]&0x80 != 0 {
			name++
		}
		start = name + 1 + bytes.IndexByte(raw[name+1:], 0) + 1
	}
	return offsets
}
