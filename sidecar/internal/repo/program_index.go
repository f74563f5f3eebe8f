package repo

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
)

// listIndex asks the git program about an index that is split, sparse or of
// another hash. That tells what is tracked, and nothing of any file's content.
func (l layout) listIndex() (*stagingArea, error) {
	listing, err := l.git().Run(context.Background(), "ls-files", "--stage", "--full-name", "-z", ":/")
	if err != nil {
		return nil, err
	}
	area := &stagingArea{listed: true}
	for _, line := range splitNULs(listing) {
		about, path, _ := strings.Cut(line, "\t")
		var mode uint32
		var hash string
		var stage byte
		if _, err := fmt.Sscanf(about, "%o %s %d", &mode, &hash, &stage); err != nil {
			return nil, fmt.Errorf("git ls-files printed %q: %w", line, err)
		}
		r := record{path: path, fields: new([pathAt + 2]byte)}
		binary.BigEndian.PutUint32(r.fields[modeAt:], mode)
		r.fields[flagsAt] = stage << stageShift
		if r.is(filemode.Submodule) {
			commit := plumbing.NewHash(hash)
			copy(r.fields[hashAt:], commit[:])
		}
		area.records, area.conflicted = append(area.records, r), area.conflicted || stage != 0
	}
	area.top = (&folderBuilder{records: area.records}).build("")
	return area, nil
}

// nestedCommit is the HEAD of a nested repository of any format, or zero if it
// has none. A longer hash than SHA-1's is cut short.
func (l layout) nestedCommit() plumbing.Hash {
	if head, err := l.readHead(); err == nil && !head.hash.IsZero() {
		return head.hash
	}
	if settings, err := l.readConfig(); err != nil || settings.isClassic() {
		return plumbing.ZeroHash
	}
	head, _ := resolve(context.Background(), l.git(), headRef)
	return plumbing.NewHash(head)
}
