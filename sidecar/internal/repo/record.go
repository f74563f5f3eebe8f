package repo

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/format/index"
	"github.com/go-git/go-git/v5/plumbing/hash"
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

// record is an index entry, left in the bytes that git wrote. Every commit
// changes the index, and go-git takes as long to decode it as a whole scan takes.
type record struct {
	path   string
	fields *[pathAt + 2]byte
}

func (r *record) number(at int) uint32    { return binary.BigEndian.Uint32(r.fields[at:]) }
func (r *record) time(at int) time.Time   { return time.Unix(int64(r.number(at)), int64(r.number(at+4))) }
func (r *record) mode() filemode.FileMode { return filemode.FileMode(r.number(modeAt)) }
func (r *record) hash() plumbing.Hash     { return plumbing.Hash(r.fields[hashAt:flagsAt]) }
func (r *record) stage() index.Stage      { return index.Stage(r.fields[flagsAt] >> stageShift & 3) }

func (r *record) extended(bit byte) bool {
	return r.fields[flagsAt]&extendedBit != 0 && r.fields[pathAt]&bit != 0
}

func (r *record) precedes(next *record) bool {
	return r.path < next.path || r.path == next.path && r.stage() < next.stage()
}

// is takes nil for a file that is not in the index.
func (r *record) is(mode filemode.FileMode) bool { return r != nil && r.mode() == mode }

// describes reports whether the record's hash was taken of a file with this stat.
func (r *record) describes(stat fileStat) bool {
	// A size of zero is also how git marks an entry whose stat cannot be trusted.
	size := r.number(sizeAt)
	return r.stage() == 0 && !r.extended(intentToAddBit) && size != 0 && size == uint32(stat.size) && r.number(inodeAt) == stat.inode &&
		r.time(modifiedAt).UnixNano() == stat.modified && r.time(changedAt).UnixNano() == stat.changed
}

func (r *record) entry() *entry {
	return &entry{assumeUnchanged: r.fields[flagsAt]&assumeUnchangedBit != 0, Entry: index.Entry{
		Name: r.path, Hash: r.hash(), Mode: r.mode(), Stage: r.stage(), Size: r.number(sizeAt),
		CreatedAt: r.time(changedAt), ModifiedAt: r.time(modifiedAt),
		Dev: r.number(deviceAt), Inode: r.number(inodeAt), UID: r.number(ownerAt), GID: r.number(groupAt),
		SkipWorktree: r.extended(skipWorktreeBit), IntentToAdd: r.extended(intentToAddBit),
	}}
}

// splitRecords finds the entries in the bytes of an index. As in git, reading
// does not verify the checksum.
func splitRecords(raw []byte) (version uint32, records []record, err error) {
	if len(raw) < indexHeaderSize+hash.Size || string(raw[:4]) != "DIRC" {
		return 0, nil, index.ErrMalformedSignature
	}
	if version = binary.BigEndian.Uint32(raw[4:]); version < 2 || version > 4 {
		return 0, nil, index.ErrUnsupportedVersion
	}
	body, count := raw[:len(raw)-hash.Size], int(binary.BigEndian.Uint32(raw[8:]))
	if count < 0 || count > len(body)/pathAt {
		return 0, nil, errCutShort
	}
	records = make([]record, count)
	var paths strings.Builder // one allocation for all
	paths.Grow(len(body) - count*pathAt)
	at, previous, sorted := indexHeaderSize, "", true
	for i := range records {
		shared, rest, size := splitPath(body[min(at, len(body)):], version, previous)
		if size == 0 {
			return 0, nil, errCutShort
		}
		start := paths.Len()
		paths.WriteString(shared)
		paths.Write(rest)
		previous = paths.String()[start:]
		records[i] = record{path: previous, fields: (*[pathAt + 2]byte)(body[at:])}
		sorted = sorted && (i == 0 || records[i-1].precedes(&records[i]))
		at += size
	}
	// Extensions are judged first, as a split index is out of order by design.
	if err := checkExtensions(body, at); err != nil {
		return 0, nil, err
	}
	if !sorted {
		return 0, nil, errUnsorted
	}
	return version, records, nil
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
			return fmt.Errorf("%w %q", index.ErrUnknownExtension, body[at:at+4])
		}
		at += extensionHeaderSize + int(binary.BigEndian.Uint32(body[at+4:]))
	}
	if at != len(body) {
		return errCutShort
	}
	return nil
}
