package index

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	gitindex "github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/hash"

	"autodev/sidecar/internal/repo/disk"
)

// Where the fields of an index entry start; see gitformat-index(5).
const (
	changedAt  = 0
	modifiedAt = 8
	deviceAt   = 16
	inodeAt    = 20
	modeAt     = 24
	ownerAt    = 28
	groupAt    = 32
	sizeAt     = 36
	hashAt     = 40
	flagsAt    = 60
	pathAt     = 62 // or, with extendedBit, two more bytes of flags
)

// The flags, in the first byte of their field.
const (
	assumeUnchangedBit = 0x80
	extendedBit        = 0x40
	stageShift         = 4

	skipWorktreeBit = 0x40
	intentToAddBit  = 0x20
)

const (
	indexHeaderSize     = 12
	extensionHeaderSize = 8
)

var (
	errCutShort = errors.New("it is cut short")
	errUnsorted = errors.New("its entries are out of order")
)

// Record is an index entry, left in the bytes that git wrote. Every commit
// changes the index, and go-git takes as long to decode it as a whole scan takes.
type Record struct {
	path   string
	fields *[pathAt + 2]byte
}

func (r *Record) number(at int) uint32  { return binary.BigEndian.Uint32(r.fields[at:]) }
func (r *Record) time(at int) time.Time { return time.Unix(int64(r.number(at)), int64(r.number(at+4))) }

// Mode is the kind of file.
func (r *Record) Mode() filemode.FileMode { return filemode.FileMode(r.number(modeAt)) }

// Hash names the content.
func (r *Record) Hash() plumbing.Hash { return plumbing.Hash(r.fields[hashAt:flagsAt]) }

func (r *Record) stage() gitindex.Stage { return gitindex.Stage(r.fields[flagsAt] >> stageShift & 3) }

func (r *Record) extended(bit byte) bool {
	return r.fields[flagsAt]&extendedBit != 0 && r.fields[pathAt]&bit != 0
}

// IntentToAdd is true of an entry that `git add -N` made, which has no content yet.
func (r *Record) IntentToAdd() bool { return r.extended(intentToAddBit) }

func (r *Record) precedes(next *Record) bool {
	return r.path < next.path || r.path == next.path && r.stage() < next.stage()
}

// Is takes nil for a file that is not in the index.
func (r *Record) Is(mode filemode.FileMode) bool { return r != nil && r.Mode() == mode }

// Describes reports whether the record's hash was taken of a file with this stat.
func (r *Record) Describes(stat disk.Stat) bool {
	// A size of zero is also how git marks an entry whose stat cannot be trusted.
	size := r.number(sizeAt)
	return r.stage() == 0 && !r.IntentToAdd() && size != 0 && size == uint32(stat.Size) && r.number(inodeAt) == stat.Inode &&
		r.time(modifiedAt).UnixNano() == stat.Modified && r.time(changedAt).UnixNano() == stat.Changed
}

func (r *Record) entry() *Entry {
	return &Entry{assumeUnchanged: r.fields[flagsAt]&assumeUnchangedBit != 0, Entry: gitindex.Entry{
		Name: r.path, Hash: r.Hash(), Mode: r.Mode(), Stage: r.stage(), Size: r.number(sizeAt),
		CreatedAt: r.time(changedAt), ModifiedAt: r.time(modifiedAt),
		Dev: r.number(deviceAt), Inode: r.number(inodeAt), UID: r.number(ownerAt), GID: r.number(groupAt),
		SkipWorktree: r.extended(skipWorktreeBit), IntentToAdd: r.IntentToAdd(),
	}}
}

// decode finds the entries in the bytes of an index. As in git, reading does not verify the checksum.
func decode(raw []byte) (*Index, error) {
	if len(raw) < indexHeaderSize+hash.Size || string(raw[:4]) != "DIRC" {
		return nil, gitindex.ErrMalformedSignature
	}
	version := binary.BigEndian.Uint32(raw[4:])
	if version < 2 || version > 4 {
		return nil, gitindex.ErrUnsupportedVersion
	}
	body, count := raw[:len(raw)-hash.Size], int(binary.BigEndian.Uint32(raw[8:]))
	if count < 0 || count > len(body)/pathAt {
		return nil, errCutShort
	}
	records := make([]Record, count)
	var paths strings.Builder // one allocation for all
	paths.Grow(len(body) - count*pathAt)
	at, previous, sorted := indexHeaderSize, "", true
	for i := range records {
		shared, rest, size := splitPath(body[min(at, len(body)):], version, previous)
		if size == 0 {
			return nil, errCutShort
		}
		start := paths.Len()
		paths.WriteString(shared)
		paths.Write(rest)
		previous = paths.String()[start:]
		records[i] = Record{path: previous, fields: (*[pathAt + 2]byte)(body[at:])}
		sorted = sorted && (i == 0 || records[i-1].precedes(&records[i]))
		at += size
	}
	// Extensions are judged first, as a split index is out of order by design.
	if err := checkExtensions(body, at); err != nil {
		return nil, err
	}
	if !sorted {
		return nil, errUnsorted
	}
	conflicted := slices.ContainsFunc(records, func(r Record) bool { return r.stage() != 0 })
	return &Index{version: version, raw: raw, records: records, Top: &Folder{records: records}, Conflicted: conflicted}, nil
}

// splitPath gives the path of the entry that data starts with, in two parts,
// and the entry's size. That is zero if the entry is not whole.
func splitPath(data []byte, version uint32, previous string) (shared string, rest []byte, size int) {
	if len(data) < pathAt+2 {
		return "", nil, 0
	}
	at := pathAt
	if data[flagsAt]&extendedBit != 0 {
		at += 2
	}
	if version == 4 {
		// A number says how much to drop from the end of the previous path.
		drop := -1
		for more := true; more; at++ {
			if at == len(data) {
				return "", nil, 0
			}
			if drop, more = (drop+1)<<7|int(data[at]&0x7f), data[at]&0x80 != 0; drop > len(previous) {
				return "", nil, 0
			}
		}
		shared = previous[:len(previous)-drop]
	}
	rest, _, ended := bytes.Cut(data[at:], []byte{0})
	switch {
	case !ended:
		return "", nil, 0
	case version == 4:
		return shared, rest, at + len(rest) + 1
	}
	return "", rest, (at + len(rest) + 8) &^ 7 // padded with one to eight NULs
}

// checkExtensions refuses those that change what the entries mean, which are
// the ones not named with a capital.
func checkExtensions(body []byte, at int) error {
	for at+extensionHeaderSize <= len(body) {
		if body[at] < 'A' || body[at] > 'Z' {
			return fmt.Errorf("%w %q", gitindex.ErrUnknownExtension, body[at:at+4])
		}
		at += extensionHeaderSize + int(binary.BigEndian.Uint32(body[at+4:]))
	}
	if at != len(body) {
		return errCutShort
	}
	return nil
}
