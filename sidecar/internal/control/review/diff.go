package review

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/control/follow"
	"autodev/sidecar/internal/control/view"
	"autodev/sidecar/internal/repo"
	"autodev/sidecar/internal/repo/patch"
)

const (
	// maxShownBytes is the size above which a file's content is not shown.
	maxShownBytes = 4 << 20
	// sniffedBytes is how far git looks for the zero byte that makes a file binary.
	sniffedBytes = 8000
)

// Diff lists the files that changed between a post and the checkpoint before it, or another post.
func Diff(ctx context.Context, logs follow.Logs, params protocol.DiffParams) (protocol.CheckpointDiff, error) {
	diff := protocol.CheckpointDiff{Seq: params.Seq, Files: []protocol.FileDiff{}}
	h, err := openHistory(ctx, logs)
	if err != nil {
		return diff, err
	}
	defer h.Close()
	last, earlier, err := h.checkpointAt(ctx, params.Seq)
	diff.Before, diff.After = last.Snapshot.Tree, last.Snapshot.Tree
	if last.Seq == params.Seq && len(earlier) > 0 {
		diff.Before, err = h.wholeBefore(ctx, earlier, last)
	}
	if err != nil {
		return diff, err
	}
	if params.Credited {
		if credited, err := h.creditedBefore(params.Seq); err != nil {
			return diff, err
		} else if h.Verify(ctx, diff.After, credited) == nil {
			diff.Before = credited
		}
	}
	if params.From != nil {
		from, _, err := h.checkpointAt(ctx, *params.From)
		if err != nil {
			return diff, err
		}
		diff.Before = from.Snapshot.Tree
	}
	differences, err := h.Differences(ctx, diff.Before, diff.After)
	for _, difference := range differences {
		file := fileDiff(difference)
		if params.Patch {
			if file, err = h.describe(ctx, difference, true); err != nil {
				return diff, err
			}
		}
		diff.Files = append(diff.Files, file)
	}
	return diff, err
}

// creditedBefore is the files that a post's credit was measured from.
func (h *history) creditedBefore(seq int64) (string, error) {
	tree := h.state.Begin.Base.Tree
	_, err := h.logs.Thread().Each(0, func(post protocol.Post) error {
		if post.Seq < seq && (post.Credit.Earned() || post.Restored != nil) {
			tree = cmp.Or(post.Snapshot.Tree, tree)
		}
		return nil
	})
	return tree, err
}

// FileContent returns one side of a FileDiff. The absent side is empty.
func FileContent(ctx context.Context, logs follow.Logs, version protocol.FileVersion) (protocol.FileContent, error) {
	h, err := openHistory(ctx, logs)
	if err != nil {
		return protocol.FileContent{}, err
	}
	defer h.Close()
	return h.content(ctx, version)
}

func fileDiff(difference repo.Difference) protocol.FileDiff {
	return protocol.FileDiff{Change: difference.Change(), Before: fileVersion(difference.From), After: fileVersion(difference.To)}
}

func fileVersion(entry repo.Entry) protocol.FileVersion {
	return protocol.FileVersion{Mode: modeText(entry.Mode), Hash: entry.Hash}
}

func modeText(mode filemode.FileMode) string { return strings.TrimLeft(mode.String(), "0") }

// describe reads both sides of a file, to count its lines.
func (h *history) describe(ctx context.Context, difference repo.Difference, withPatch bool) (protocol.FileDiff, error) {
	file := fileDiff(difference)
	before, errBefore := h.content(ctx, file.Before)
	after, errAfter := h.content(ctx, file.After)
	if err := cmp.Or(errBefore, errAfter); err != nil {
		return file, fmt.Errorf("read %q: %w", file.Path, err)
	}
	if file.Omitted = cmp.Or(before.Omitted, after.Omitted); after.Omitted == protocol.OmittedLarge {
		file.Omitted = after.Omitted
	}
	text := patch.Format(file, before.Data, after.Data)
	file.Added, file.Deleted = patch.Count(text)
	if file.Note = view.FileNote(file, before.Data, after.Data); withPatch {
		file.Patch = text
	}
	return file, nil
}

func (h *history) content(ctx context.Context, version protocol.FileVersion) (protocol.FileContent, error) {
	switch {
	case version.Hash == "":
		return protocol.FileContent{}, nil
	case version.Mode == modeText(filemode.Submodule):
		return protocol.FileContent{Data: []byte("Subproject commit " + version.Hash + "\n")}, nil
	}
	blob, err := h.OpenBlob(ctx, version.Hash)
	if err != nil {
		return protocol.FileContent{}, err
	}
	defer blob.Close()
	data, err := io.ReadAll(io.LimitReader(blob, maxShownBytes+1))
	switch {
	case len(data) > maxShownBytes:
		return protocol.FileContent{Omitted: protocol.OmittedLarge}, err
	case bytes.IndexByte(data[:min(len(data), sniffedBytes)], 0) >= 0:
		return protocol.FileContent{Data: data, Omitted: protocol.OmittedBinary}, err
	}
	return protocol.FileContent{Data: data}, err
}
