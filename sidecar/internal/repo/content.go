package repo

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/gitcli"
	"autodev/sidecar/internal/repo/objects"
)

type (
	// Entry is a file, a symlink or a link in a tree.
	Entry = gitcli.Entry
	// Difference has, in this package, a path from the project's folder.
	Difference = gitcli.Difference
)

func (r *Repo) diff(ctx context.Context, fromTree, toTree string) ([]Difference, error) {
	from, fromErr := objects.ParseHash(fromTree)
	to, toErr := objects.ParseHash(toTree)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	return r.objects.Trees().Diff(ctx, from, to)
}

// Changes lists the files that differ between two snapshots, sorted by path.
func (r *Repo) Changes(ctx context.Context, from, to protocol.Snapshot) ([]protocol.Change, error) {
	all, err := r.diff(ctx, from.Tree, to.Tree)
	return gitcli.ChangesOf(all), err
}

// Differences is Changes with what each side has. "" is the empty tree. The folder that stands in a link's place is absent.
func (r *Repo) Differences(ctx context.Context, fromTree, toTree string) ([]Difference, error) {
	all, err := r.diff(ctx, fromTree, toTree)
	for i, d := range all {
		if d.From.Mode == filemode.Dir {
			all[i].From = Entry{}
		} else if d.To.Mode == filemode.Dir {
			all[i].To = Entry{}
		}
	}
	return all, err
}

// Folder gives the entries of one tree by their names, with those of the trees in it.
func (r *Repo) Folder(ctx context.Context, tree string) (map[string]Entry, error) {
	hash, err := objects.ParseHash(tree)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	found, err := r.objects.Trees().Folder(hash)
	entries := make(map[string]Entry, len(found))
	for _, e := range found {
		entries[e.Name] = objects.EntryOf(e)
	}
	return entries, err
}

// ReadFile returns a file's bytes in a snapshot, or a symlink's target. The
// error is fs.ErrNotExist if the snapshot has no file at that slash-separated path.
func (r *Repo) ReadFile(ctx context.Context, s protocol.Snapshot, path string) ([]byte, error) {
	tree, err := objects.ParseHash(s.Tree)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return r.objects.Trees().ReadFile(tree, path)
}

// OpenBlob streams the bytes of an Entry's file, or its symlink's target.
func (r *Repo) OpenBlob(ctx context.Context, hash string) (io.ReadCloser, error) {
	blob, err := objects.ParseHash(hash)
	if err = errors.Join(err, ctx.Err()); err != nil {
		return nil, err
	}
	return r.objects.Stream(blob)
}

// ReadBlob is OpenBlob for what fits in memory.
func (r *Repo) ReadBlob(ctx context.Context, hash string) (string, error) {
	content, err := r.objects.ReadContent(plumbing.NewHash(hash))
	return string(content), cmp.Or(err, ctx.Err())
}
