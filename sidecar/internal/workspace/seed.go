package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"autodev/shared/protocol"
	"autodev/sidecar/internal/project"
	"autodev/sidecar/internal/repo"
)

// seedSubject is the message of the commit that holds the user's uncommitted changes.
const seedSubject = "autodev: your uncommitted changes, as the run found them"

// Uncommitted is what the user has not committed, in the whole repository: a
// project in a subfolder may need a change beside it.
func Uncommitted(ctx context.Context, p project.Project, config protocol.Config) (repo.Pending, error) {
	user, err := topOf(ctx, p.Root)
	if err != nil {
		return repo.Pending{}, err
	}
	return uncommitted(ctx, user.dir, RepoOptions(p, config))
}

func uncommitted(ctx context.Context, top string, options repo.Options) (repo.Pending, error) {
	checkout, err := openWhole(ctx, top, options)
	if err != nil {
		return repo.Pending{}, err
	}
	defer checkout.Close()
	if operation := checkout.Unfinished(); operation != "" {
		return repo.Pending{}, fmt.Errorf("%s is in the middle of a %s; finish or abort it first", top, operation)
	}
	return checkout.Pending(ctx)
}

// openWhole allows commits even with checkpoints off: a branch is made of them.
func openWhole(ctx context.Context, top string, options repo.Options) (*repo.Repo, error) {
	options.Checkpoints = true
	return repo.Open(ctx, top, options)
}

// seed returns a commit of the user's files as they are: HEAD, or a child of it
// that is on no branch. It is staged in a copy of their index.
func seed(ctx context.Context, user git, p project.Project, options repo.Options) (string, error) {
	pending, err := uncommitted(ctx, user.dir, options)
	if err != nil {
		return "", err
	}
	head := user.resolve(ctx, "HEAD")
	if head != "" && len(pending.Changes) == 0 {
		return head, nil
	}
	scratch := filepath.Join(p.Dir, "seeding")
	if err := errors.Join(os.RemoveAll(scratch), os.Mkdir(scratch, 0o700)); err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	if err := copyIndex(ctx, user, index); err != nil {
		return "", fmt.Errorf("copy git's index: %w", err)
	}
	user.env = []string{"GIT_INDEX_FILE=" + index}
	if err := user.addAll(ctx, pending.LeftOut); err != nil {
		return "", err
	}
	tree, err := user.run(ctx, "write-tree")
	if err != nil {
		return "", err
	}
	args := []string{"commit-tree", tree, "-m", seedSubject}
	if head != "" {
		args = append(args, "-p", head)
	}
	return user.committer(ctx).run(ctx, args...)
}

// copyIndex keeps the index's time, by which git knows the entries that it cannot trust.
func copyIndex(ctx context.Context, user git, to string) error {
	from, err := user.ownPath(ctx, "index")
	if err != nil {
		return err
	}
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
