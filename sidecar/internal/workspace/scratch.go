package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"autodev/sidecar/internal/repo/ignore"
)

// Scratch is a workspace on no branch, for running checks. Nothing in it is kept.
type Scratch struct{ Workspace }

// Scratch checks out commit at an absolute path, in place of whatever is there.
// Plant may come next, then SetUp, and Discard at the end.
func (t *Target) Scratch(ctx context.Context, path, commit string) (Scratch, error) {
	s := t.ScratchAt(path)
	// By its hash, a branch is not taken from the user.
	start, err := t.git.Resolve(ctx, commit+"^{commit}")
	if err != nil || start == "" {
		return s, fmt.Errorf("find the commit %s: %w", commit, cmp.Or(err, errors.New("this clone lacks it")))
	}
	return s, s.checkOut(ctx, start)
}

// ScratchAt names the worktree at an absolute path. It makes nothing.
func (t *Target) ScratchAt(path string) Scratch { return Scratch{t.workspace(path, "")} }

// Of reports whether the worktree is one of t's.
func (s Scratch) Of(t *Target) bool { return s.target == t }

// Reset makes the worktree as a new one at commit would be. Only its dependency
// folders and submodules stay, for SetUp to put right what differs in them.
func (s Scratch) Reset(ctx context.Context, commit string) error {
	// Without its .git file, git would look for a repository in the folders above.
	if _, err := os.Stat(filepath.Join(s.Path, ".git")); err != nil {
		return err
	}
	record, err := readRecord(s.Path)
	if err != nil {
		return err
	}
	clean := []string{"clean", "--quiet", "-ffdx"}
	for _, folder := range record.Local.dependencyFolders() {
		clean = append(clean, "--exclude="+ignore.Literal(folder))
	}
	if err := s.git.Detach(ctx, commit); err != nil {
		return err
	}
	return errors.Join(s.git.Do(ctx, clean...), os.MkdirAll(s.Dir, 0o755))
}

// Discard removes the worktree, even if ctx has ended.
func (s Scratch) Discard(ctx context.Context) error { return s.discard(context.WithoutCancel(ctx)) }

// Plant applies a patch in the format of `git diff`, with paths from the
// project's folder. It forgives wrong line counts, as the patch is written by hand.
func (s Scratch) Plant(ctx context.Context, patch string) error {
	if !strings.HasSuffix(patch, "\n") {
		patch += "\n"
	}
	// In a subfolder, git would skip such paths without a word.
	err := s.git.Reading(patch).Do(ctx, "apply", "--recount", "--unidiff-zero", "--ignore-whitespace", "--whitespace=nowarn", "--directory="+s.target.prefix)
	if err != nil {
		return fmt.Errorf("the patch does not apply: %w", err)
	}
	return nil
}
