package repo

import (
	"context"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/sidecar/internal/repo/patch"
)

// Transplant makes a change to one file in onto, another version of that file.
// If the two overlap, the change wins, and clean is false: the result then holds
// some of what change.From has and onto lacks. New content goes to the private store.
func (r *Repo) Transplant(ctx context.Context, change Difference, onto Entry) (result Entry, clean bool, err error) {
	before, after := change.From, change.To
	if onto == before || onto == after || before == (Entry{}) || after == (Entry{}) {
		return after, true, nil
	}
	if !isPlainFile(before) || !isPlainFile(after) || !isPlainFile(onto) {
		return after, onto != Entry{} && !isPlainFile(after), nil // a link has no lines to keep apart
	}
	if result = after; after.Mode == before.Mode {
		result.Mode = onto.Mode
	}
	if before.Hash == after.Hash {
		result.Hash = onto.Hash
	}
	if before.Hash == after.Hash || before.Hash == onto.Hash {
		return result, true, nil
	}
	var texts [3]string
	for i, version := range []Entry{before, after, onto} {
		if texts[i], err = r.ReadBlob(ctx, version.Hash); err != nil || strings.Contains(texts[i], "\x00") {
			return result, false, err
		}
	}
	text, clean := patch.Transplant(texts[0], texts[1], texts[2])
	result.Hash, err = r.putPrivately(text)
	return result, clean, err
}

func isPlainFile(e Entry) bool { return e.Mode.IsFile() && e.Mode != filemode.Symlink }

func (r *Repo) putPrivately(content string) (string, error) {
	hash, err := r.private.Put(plumbing.BlobObject, []byte(content))
	return hash.String(), err
}
