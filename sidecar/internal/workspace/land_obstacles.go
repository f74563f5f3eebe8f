package workspace

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"autodev/sidecar/internal/repo/gitcli"
)

// uncommittedInTheWay lists the paths that commit changes, and that have uncommitted
// changes. It finds none if git fails, or has another branch checked out.
func (t *Target) uncommittedInTheWay(ctx context.Context, commit string) (paths []string) {
	if !t.isCheckedOut(ctx) {
		return nil
	}
	landing, _ := t.git.ChangedPaths(ctx, "HEAD", commit)
	uncommitted, _ := t.git.Uncommitted(ctx)
	for _, change := range uncommitted {
		paths = append(paths, change.Path)
	}
	return overlap(paths, landing)
}

// overlap keeps the paths that are among the others too.
func overlap(paths, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		_, found := slices.BinarySearch(others, path)
		return !found
	})
}

// refuseOverwrite guards ignored files, which git replaces without a word.
func refuseOverwrite(ctx context.Context, user gitcli.Git, edits []gitcli.Difference) error {
	for _, edit := range edits {
		if !edit.IsAdded() || edit.To.IsLink() && user.In(edit.Path).IsCheckout() {
			continue
		}
		if lost, err := untrackedInTheWay(ctx, user, edit.Path); err != nil {
			return err
		} else if lost != "" {
			return fmt.Errorf("the merge would overwrite %s, which git does not track; move it away and merge again", lost)
		}
	}
	return nil
}

// untrackedInTheWay finds what git would delete, untracked, to make room for a new file:
// a file of that name, one in a folder of that name, or one named like a folder above it.
func untrackedInTheWay(ctx context.Context, user gitcli.Git, added string) (string, error) {
	for name := path.Clean(added); name != "."; name = path.Dir(name) {
		if info, err := os.Lstat(filepath.Join(user.Dir, name)); err == nil && (name == added || !info.IsDir()) {
			untracked, err := user.Run(ctx, "ls-files", "-z", "--others", "--directory", "--no-empty-directory", "--", ":(literal)"+name)
			first, _, _ := strings.Cut(untracked, "\x00")
			return first, err
		}
	}
	return "", nil
}
