package repo

import (
	"context"
	"errors"
	"path"
	"path/filepath"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/filemode"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/repo/disk"
	"autodev/sidecar/internal/repo/gitdir"
	"autodev/sidecar/internal/repo/ignore"
	"autodev/sidecar/internal/repo/objects"
)

// Ignores reports which paths the ignore rules match, tracked or not. The
// project's .gitignore files are those on disk, or else those in a snapshot;
// rules from outside the project are always today's. Paths start at the
// project's folder, and one that ends in "/" is a folder.
func (r *Repo) Ignores(ctx context.Context, at *protocol.Snapshot, paths []string) ([]bool, error) {
	for _, name := range paths {
		if err := errors.Join(ctx.Err(), checkInside(strings.TrimSuffix(name, "/"))); err != nil {
			return nil, err
		}
	}
	if at == nil {
		return r.files.Ignores(paths, nil)
	}
	tree, err := objects.ParseHash(at.Tree)
	if err != nil {
		return nil, err
	}
	trees := r.objects.Trees()
	return r.files.Ignores(paths, func(path string) ([]byte, error) {
		found, err := trees.Lookup(tree, path)
		if err != nil || found.Mode != filemode.Regular && found.Mode != filemode.Executable {
			return nil, err
		}
		return r.objects.ReadContent(found.Hash)
	})
}

// Exclude has git ignore files and folders, each by a rule in the info/exclude of
// the innermost repository that holds it. Paths start at the project's folder.
func (r *Repo) Exclude(paths []string) error {
	rules := map[string]string{}
	for _, name := range paths {
		dir, inside := r.dir, r.dir.Prefix+name
		if inner, err := gitdir.Discover(filepath.Dir(dir.OnDisk(inside))); err == nil && inner.GitDir != "" && len(inner.Top) > len(dir.Top) {
			dir, inside = inner, inner.Prefix+path.Base(name)
		}
		rules[dir.ExcludePath()] += ignore.Literal(inside) + "\n"
	}
	for file, more := range rules {
		old, _, err := disk.ReadFile(file)
		if err := errors.Join(disk.UnlessAbsent(err), r.dir.Sharing.MakeFolder(filepath.Dir(file))); err != nil {
			return err
		}
		if err := r.dir.ReplaceFile(disk.RealPathOr(file), append(old, "\n# Kept hidden by `autodev restore`:\n"+more...)); err != nil {
			return err
		}
	}
	return nil
}
