package repo

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/objects"
	"autodev/sidecar/internal/secret"
)

// keepStaged pins the index if it holds content that is neither committed nor on
// disk, and returns the pin's name. A secret gets no ref, as refs can be pushed.
func (r *Repo) keepStaged(ctx context.Context, p *plan) (string, error) {
	only, err := p.onlyStaged(ctx)
	if err != nil || len(only) == 0 {
		return "", err
	}
	name := "staged/" + p.staged[:12]
	holdsSecret := func(file string) bool {
		content, err := p.readFile(ctx, p.staged, file)
		rule, _ := secret.InFile(file, bytes.NewReader(content), int64(len(content)))
		return rule != "" || secret.Named(path.Base(file)) || disk.UnlessAbsent(err) != nil // in doubt, it does
	}
	if slices.ContainsFunc(only, holdsSecret) {
		tree, err := r.storePrivately(ctx, only, func(to *objects.Batch, file string) (filemode.FileMode, plumbing.Hash, error) {
			content, err := p.readFile(ctx, p.staged, file)
			if err != nil {
				return filemode.Empty, plumbing.ZeroHash, err
			}
			hash, err := to.Put(plumbing.BlobObject, content)
			return filemode.Regular, hash, err
		})
		if err != nil {
			return "", err
		}
		return name, r.pinPrivately(name, protocol.Snapshot{Tree: tree.String()}, tree)
	}
	commit, err := p.commit(ctx, p.staged, stagedSubject)
	if err != nil {
		return "", err
	}
	return name, r.refs.Set(ctx, name, commit)
}

// onlyStaged lists the staged changes that staging what is on disk would replace.
func (p *plan) onlyStaged(ctx context.Context) (paths []string, err error) {
	staged, stagedErr := p.diff(ctx, p.committed, p.staged)
	unstaged, unstagedErr := p.diff(ctx, p.staged, p.onDisk)
	replaced := map[string]bool{}
	for _, change := range unstaged {
		replaced[change.Path] = !change.IsAdded()
	}
	for _, change := range staged {
		if replaced[change.Path] {
			paths = append(paths, change.Path)
		}
	}
	return paths, errors.Join(stagedErr, unstagedErr)
}
