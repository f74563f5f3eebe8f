package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"autodev/shared/protocol"
)

// maxCommitsRead bounds the work of listing a push's files, as one to a new remote sends the whole history.
const maxCommitsRead = 1000

// Shipment lists the commits that Tips reach and neither Base nor any of others does, and
// every file that one of them changes. With a limit, it has at most so many of each, and may have no files.
func (c Commits) Shipment(ctx context.Context, limit int, others ...string) (s protocol.Shipment, err error) {
	git := c.Git.AsSent()
	listing, err := git.Reading(c.revisions()).
		Run(ctx, slices.Concat([]string{"log", "--topo-order", "--ignore-missing", "--format=%H %s", "--stdin", "--not"}, others)...)
	if err != nil || listing == "" {
		return s, err
	}
	var hashes []string
	for line := range strings.SplitSeq(listing, "\n") {
		hash, subject, _ := strings.Cut(line, " ")
		if hashes = append(hashes, hash); hash != c.Uncommitted {
			s.Commits = append(s.Commits, protocol.CommitLine{Hash: hash, Subject: strings.ToValidUTF8(subject, "\uFFFD")})
		}
	}
	if s.CommitCount = len(s.Commits); limit > 0 && s.CommitCount > maxCommitsRead {
		s.Commits = s.Commits[:limit]
		return s, nil
	}
	edits, err := git.DiffEach(ctx, hashes)
	kinds := map[string]protocol.ChangeKind{}
	for _, edit := range slices.Backward(edits) {
		switch was := kinds[edit.Path]; {
		case was == "" && edit.IsAdded():
			kinds[edit.Path] = protocol.Added
		case edit.IsDeleted():
			kinds[edit.Path] = protocol.Deleted
		case was != protocol.Added:
			kinds[edit.Path] = protocol.Modified
		}
	}
	for _, path := range slices.Sorted(maps.Keys(kinds)) {
		s.Files = append(s.Files, protocol.Change{Path: strings.ToValidUTF8(path, "\uFFFD"), Kind: kinds[path]})
	}
	s.FileCount = len(s.Files)
	s.Commits, s.Files = s.Commits[:min(s.CommitCount, cmp.Or(limit, s.CommitCount))], s.Files[:min(s.FileCount, cmp.Or(limit, s.FileCount))]
	return s, err
}
