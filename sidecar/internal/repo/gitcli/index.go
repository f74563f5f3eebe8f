package gitcli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/disk"
)

// IndexCopy is git with a copy of its index, in which staging changes nothing for anyone else.
type IndexCopy struct {
	Git
	// File is the copy, alone in a temporary folder.
	File string
}

// newIndex returns an empty one, which the caller must Discard.
func (g Git) newIndex() (IndexCopy, error) {
	scratch, err := os.MkdirTemp("", "autodev-index-")
	if err != nil {
		return IndexCopy{}, err
	}
	file := filepath.Join(scratch, "index")
	return IndexCopy{g.With("GIT_INDEX_FILE=" + file), file}, nil
}

// CopyIndex returns what the caller must Discard.
func (g Git) CopyIndex(ctx context.Context) (IndexCopy, error) {
	index, err := g.Path(ctx, "index")
	if err != nil {
		return IndexCopy{}, err
	}
	c, err := g.newIndex()
	if err != nil {
		return c, err
	}
	content, info, err := disk.ReadFile(index)
	if err == nil {
		// By the file's time, git knows the entries that are too new to trust.
		err = errors.Join(os.WriteFile(c.File, content, 0o600), os.Chtimes(c.File, info.ModTime(), info.ModTime()))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.Discard()
		return IndexCopy{}, fmt.Errorf("copy git's index: %w", err)
	}
	return c, nil
}

// Discard removes the copy's folder, if there is one.
func (c IndexCopy) Discard() {
	if c.File != "" {
		_ = os.RemoveAll(filepath.Dir(c.File)) // or else the system will
	}
}

// Stage stages paths as they are on disk, ignored or not.
func (g Git) Stage(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.Reading(strings.Join(paths, "\x00")+"\x00").Do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// TreeWith stores the tree of a commit with some paths as they are on disk, if that takes no run of git.
func (g Git) TreeWith(commit string, paths []string) (tree string, ok bool) {
	return directly(g, func(d Direct) (string, error) { return d.TreeWith(commit, paths) })
}

// ResetPaths stages paths as tree has them.
func (g Git) ResetPaths(ctx context.Context, tree string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.With("GIT_LITERAL_PATHSPECS=1").Reading(strings.Join(paths, "\x00")).
		Finish(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", tree)
}
