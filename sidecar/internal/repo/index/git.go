package index

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/gitdir"
)

// askGit asks the git program about an index that is split, sparse or of
// another hash. That tells what is tracked, and nothing of any file's content.
func askGit(l gitdir.Layout) (*Index, error) {
	listing, err := l.Git().List(context.Background(), "ls-files", "--stage", "--full-name", "-z", ":/")
	if err != nil {
		return nil, err
	}
	area := &Index{Listed: true}
	for _, line := range listing {
		about, path, _ := strings.Cut(line, "\t")
		var mode uint32
		var hash string
		var stage byte
		if _, err := fmt.Sscanf(about, "%o %s %d", &mode, &hash, &stage); err != nil {
			return nil, fmt.Errorf("git ls-files printed %q: %w", line, err)
		}
		r := Record{path: path, fields: new([pathAt + 2]byte)}
		binary.BigEndian.PutUint32(r.fields[modeAt:], mode)
		r.fields[flagsAt] = stage << stageShift
		if r.Is(filemode.Submodule) {
			commit := plumbing.NewHash(hash)
			copy(r.fields[hashAt:], commit[:])
		}
		area.records, area.Conflicted = append(area.records, r), area.Conflicted || stage != 0
	}
	area.Top = &Folder{records: area.records}
	return area, nil
}
