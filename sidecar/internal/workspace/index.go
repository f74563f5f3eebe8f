package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"autodev/shared/protocol"
)

// withIndexCopy is g with a copy of its index, in which staging changes nothing for anyone else.
func (g git) withIndexCopy(ctx context.Context) (staging git, discard func(), err error) {
	index, err := g.ownPath(ctx, "index")
	if err != nil {
		return g, nil, err
	}
	scratch, err := os.MkdirTemp("", "autodev-index")
	if err != nil {
		return g, nil, err
	}
	discard = func() { _ = os.RemoveAll(scratch) }
	copied := filepath.Join(scratch, "index")
	if err := copyIndex(index, copied); err != nil {
		discard()
		return g, nil, fmt.Errorf("copy git's index: %w", err)
	}
	return g.with("GIT_INDEX_FILE=" + copied), discard, nil
}

// copyIndex keeps the index's time, by which git knows the entries that it cannot trust.
func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, data, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// addAll stages everything but the files that baselines leave out.
func (g git) addAll(ctx context.Context, leftOut []protocol.LeftOut) error {
	pathspecs := []string{"."}
	for _, file := range leftOut {
		pathspecs = append(pathspecs, ":(exclude,literal)"+file.Path)
	}
	return g.reading(strings.Join(pathspecs, "\x00")).do(ctx, "add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// stage stages paths as they are on disk, ignored or not.
func (g git) stage(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.reading(strings.Join(paths, "\x00")+"\x00").do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// resetPaths stages paths as tree has them.
func (g git) resetPaths(ctx context.Context, tree string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.with("GIT_LITERAL_PATHSPECS=1").reading(strings.Join(paths, "\x00")).
		finish(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", tree)
}
