package gitcli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WithIndexCopy is g with a copy of its index, in which staging changes nothing for anyone else.
func (g Git) WithIndexCopy(ctx context.Context) (staging Git, discard func(), err error) {
	index, err := g.Path(ctx, "index")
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
	return g.With("GIT_INDEX_FILE=" + copied), discard, nil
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

// Stage stages paths as they are on disk, ignored or not.
func (g Git) Stage(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.Reading(strings.Join(paths, "\x00")+"\x00").Do(ctx, "update-index", "--add", "--remove", "--replace", "-z", "--stdin")
}

// ResetPaths stages paths as tree has them.
func (g Git) ResetPaths(ctx context.Context, tree string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return g.With("GIT_LITERAL_PATHSPECS=1").Reading(strings.Join(paths, "\x00")).
		Finish(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", tree)
}
